//! What one host's listing costs before and after a plan.

use super::listing::HostListing;
use crate::hosts::listing::{ListingCost, ListingItem};
use crate::records::changes::{Change, Plan, RecordedEdit};
use crate::setup::plan::Cost;

pub fn cost(listing: &HostListing<'_>, file_plan: &Plan) -> Cost {
    let in_place = file_plan.in_place.iter();
    let before = listing_cost(
        listing,
        in_place.clone().chain(file_plan.entries_to(Change::Remove)),
    );
    let after = listing_cost(listing, in_place.chain(file_plan.entries_to(Change::Add)));
    Cost {
        host: listing.host(),
        before: before.whole_tokens,
        after: after.whole_tokens,
        listed_before: before,
        listed_after: after,
        describes_skills: listing.format.describes_skills(),
        budget: listing.format.budget(),
    }
}

/// The cost of the listing while `entries` are in force.
fn listing_cost<'a>(
    listing: &HostListing<'_>,
    entries: impl Iterator<Item = &'a RecordedEdit>,
) -> ListingCost {
    let listed = listing.listed_with(entries);
    let items: Vec<ListingItem<'_>> = listed.into_iter().map(|one| one.item).collect();
    listing.format.cost(&items)
}
