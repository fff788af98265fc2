//! `map`: the notes and their links as a graph, whole or around one note.

use serde::Serialize;

use crate::{
    search::graph::{Graph, Group, Grouping},
    store::{Catalog, Project, Store},
    sys::error::{Code, Error, Result},
};

pub struct Request {
    /// Leaves out the notes of every project but this one.
    pub project: Option<Project>,
    /// A note, as the person typed it. Only its neighbourhood is mapped.
    pub around: Option<String>,
    /// How many links away a neighbour may be.
    pub depth: usize,
    pub grouping: Grouping,
    /// Also write the graph in Graphviz's language.
    pub with_dot: bool,
}

#[derive(Serialize)]
pub struct MapReport {
    #[serde(flatten)]
    pub graph: Graph,
    pub groups: Vec<Group>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dot: Option<String>,
}

pub fn map(store: &Store, catalog: &Catalog, request: &Request) -> Result<MapReport> {
    let mut graph = Graph::of(store, catalog);
    if let Some(project) = &request.project {
        let concerns_it = |at: &usize| {
            let note = &graph.nodes[*at].note;
            store.root(&note.root).is_ok_and(|root| root.concerns(&note.path, project))
        };
        graph = graph.part(&Vec::from_iter((0..graph.nodes.len()).filter(concerns_it)));
    }
    if let Some(typed) = &request.around {
        let centre = graph.position(&catalog.find(store, typed)?.id).ok_or_else(|| {
            Error::new(Code::Invalid, "an index is not on the map", "Name one of the notes that it lists.")
        })?;
        graph = graph.part(&graph.around(centre, request.depth));
    }
    let groups = graph.groups(request.grouping);
    let dot = request.with_dot.then(|| graph.to_dot(&groups));
    Ok(MapReport { graph, groups, dot })
}
