//! Source that names its own packages, import maps, and extensions that languages share.

use super::{check, check_cited, check_some, check_version, scan_in};

#[test]
fn a_script_outside_any_project_names_its_packages() {
    let scripts = [
        (
            "a.cs",
            "#:package Npgsql@9.0.3\n// #:package MongoDB.Driver\n",
        ),
        ("a.fsx", "#r \"nuget: Npgsql, 9.0.3\"\n"),
        (
            "A.java",
            "//DEPS a.b:c:1 org.postgresql:postgresql:42.7.4\n",
        ),
        (
            "a.scala",
            "//> using dep org.postgresql::postgresql:42.7.4\n",
        ),
        (
            "a.main.kts",
            "@file:DependsOn(\"org.postgresql:postgresql:42.7.4\")\n",
        ),
        ("a.ts", "import pg from \"npm:pg@8\";\n"),
        (
            "a.rb",
            "require 'bundler/inline'\ngemfile do\n  gem 'pg'\nend\n",
        ),
        (
            "a.exs",
            "Mix.install([{:postgrex, \"~> 0.19\"}])\n{:mongodb_driver, \"x\"}\n",
        ),
        ("a.jl", "using Dates, LibPQ\n"),
        (
            "a.R",
            "con <- DBI::dbConnect(RPostgres::Postgres())\n# library(mongolite)\n",
        ),
        ("a.R", "pacman::p_load(dplyr,\n  RPostgres)\n"),
        (
            "a.R",
            "box::use(dplyr[filter, mongolite, n], RPostgres[Postgres])\n",
        ),
        (
            "a.R",
            "library('RPostgres')\nlibrary(mongolite, character.only = TRUE)\n",
        ),
        (
            "a.Rmd",
            "library(mongolite)\n```{r setup}\nlibrary(RPostgres)\n```\n",
        ),
        (
            "a.qmd",
            "```python\nimport pymongo\n```\n```{python}\nimport psycopg\n```\n",
        ),
    ];
    for script in scripts {
        check_some(&[script], "postgresql", "mongodb");
    }
}

#[test]
fn in_a_package_only_the_manifest_counts() {
    let package = ("pkg/DESCRIPTION", "Package: a\n");
    check_some(&[package, ("pkg/R/a.R", "ggplot2::aes()")], "r", "ggplot2");
    check_some(
        &[package, ("analysis/a.R", "ggplot2::aes()")],
        "ggplot2",
        "",
    );
}

#[test]
fn an_import_map_names_javascript_packages() {
    let rails = "pin 'chart.js/auto' # @4.4.7\n# pin 'vue'\n\
                 pin 'ui', to: 'https://ga.jspm.io/npm:react@19.0.0/index.js'\n";
    let files = [("config/importmap.rb", rails)];
    check_some(&files, "chartjs react", "vue");
    check_version(&files, "chartjs", Some("4.4.7"));
    check_version(&files, "react", Some("19.0.0"));

    let symfony =
        "<?php return ['vue' => ['path' => './a.js'], 'alpinejs' => ['version' => '3.14.8']];";
    check_some(&[("importmap.php", symfony)], "alpinejs", "vue");
    let map = r#"{"imports": {"v": "https://unpkg.com/vue@3/dist/vue.js"}}"#;
    check_some(&[("importmap.json", map)], "vue", "");
    check_some(&[("deno.json", map)], "vue", "");

    let page = format!(
        "<!-- <script src='//unpkg.com/react'></script> -->\n\
         <script type=\"importmap\">\n{map}</script><script src='//unpkg.com/d3@7'></script><"
    );
    check_some(&[("index.html", &page)], "vue d3", "react");
    check_cited(&[("index.html", &page)], "vue", "index.html:3");
}

#[test]
fn the_text_of_m_files_says_whose_they_are() {
    let matlab = [
        ("a.m", "function y = a(x)\nend\n"),
        ("b.m", "% Plots.\nplot(1)\n"),
    ];
    check(&matlab, "matlab");
    assert_eq!(scan_in("", &matlab).primaries(), ["matlab"]);
    check(&[("a.m", "#import \"a.h\"\n")], "objective-c");
    check(&[("a.m", "% Mercury.\n:- module a.\n")], "");
}
