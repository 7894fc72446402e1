//! What the MCP servers cost: starting them to find out, and the report of what was found.

mod cost;
mod measure;
mod plan;

pub use self::cost::{ServerCost, ServerState, server_costs};
pub use self::measure::{Failure, measure};
pub use self::plan::{MeasurePlan, PlannedServer, plan_measuring};
