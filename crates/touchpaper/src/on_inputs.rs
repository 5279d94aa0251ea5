//! The views of inputs that a caller hands in. They are a project of their own.

use std::sync::Arc;

use crate::{
    Compiler, Diff, Error, Input, Inspection, Rendered, Report,
    compiler::Detail,
    input::InputFiles,
    inspect::is_obstacle,
    project::{
        config::Configs,
        graph::Graph,
        search::{Found, Member},
        survey::Survey,
    },
};

impl Compiler {
    /// Finds every fault of `inputs`, which are one set. It needs no [`Facts`](crate::Facts).
    pub fn check(&self, inputs: impl IntoIterator<Item = Input>) -> Report {
        let (survey, graph) = self.evaluate(inputs);
        survey.report(&graph.standing)
    }

    /// Reads the node groups of `inputs`. It needs no [`Facts`](crate::Facts), but uses any that it has.
    ///
    /// # Errors
    ///
    /// If there is no group, or what one would get is not known because the input is unreadable or
    /// refused. Faults that show only after the settings are stored are left in the report.
    pub fn inspect(&self, inputs: impl IntoIterator<Item = Input>) -> Result<Inspection, Error> {
        self.with_detail(Detail::FINISHED).inspect_inputs(inputs).require_nodes(is_obstacle)
    }

    /// The user data of each node group that `inputs` describe.
    ///
    /// # Errors
    ///
    /// If any finding is an error, there is no group, a [`Fact`](crate::Fact) is lacking, or a part
    /// of the user data is not known.
    pub fn render(&self, inputs: impl IntoIterator<Item = Input>) -> Result<Rendered, Error> {
        Rendered::of(self.with_detail(Detail::PRINTED).inspect_inputs(inputs))
    }

    /// The user data of one node that gets each TOML fragment as a source, the later ones winning.
    ///
    /// # Errors
    ///
    /// If any finding is an error, or there is no fragment.
    pub fn merge(&self, fragments: impl IntoIterator<Item = Input>) -> Result<Rendered, Error> {
        let mut compiler = self.with_detail(Detail::PRINTED);
        compiler.options.all_user_data = true;
        Rendered::of(compiler.inspect_inputs(fragments))
    }

    /// Compares what nodes have with what they would get from a Terraform plan, as
    /// `terraform show -json` prints one. The [`Inspection`] is of what they would get.
    ///
    /// # Errors
    ///
    /// If the input is no plan, has failed, or cannot be read.
    pub fn diff_plan(&self, plan: Input) -> Result<(Diff, Inspection), Error> {
        let planned = self.with_detail(Detail::SETTINGS).inspect_inputs([plan]);
        Ok((Diff::of_plan(self, &planned)?, planned))
    }

    pub(crate) fn inspect_inputs(&self, inputs: impl IntoIterator<Item = Input>) -> Inspection {
        let (survey, graph) = self.evaluate(inputs);
        Inspection::of(&survey, &graph)
    }

    fn evaluate(&self, inputs: impl IntoIterator<Item = Input>) -> (Survey, Graph) {
        let (files, names) = InputFiles::new(inputs);
        let members = names
            .into_iter()
            .map(|(name, naming)| Member { name, naming, is_selected: true })
            .collect();
        let mut survey = Survey::new(
            Arc::new(files),
            self.clone(),
            Configs::none(self.clone()),
            Found { members, ..Found::default() },
        );
        // What is in memory can always be read, and has no configuration to be at fault.
        survey.look_at_all().ok();
        let graph = Graph::of(&survey);
        (survey, graph)
    }
}
