//! The address of a chart in a repository or a registry.

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct RemoteChart {
    /// An address with no scheme is that of an OCI registry, and `@NAME` one of `helm repo list`.
    pub repository: String,
    /// Empty if the repository's address names the chart.
    pub name: String,
    pub version: ChartVersion,
    pub uses_plain_http: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum ChartVersion {
    #[default]
    Newest,
    /// One version, or a range of them.
    Matching(String),
    Tag(String),
    Digest(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ChartForm {
    Archive,
    Folder,
}

impl ChartVersion {
    pub fn matching(range: &str) -> Self {
        match range {
            "" => Self::Newest,
            _ if range.starts_with("sha256:") => Self::Digest(range.into()),
            _ => Self::Matching(range.into()),
        }
    }
}

impl RemoteChart {
    pub(super) fn arguments(&self) -> Vec<String> {
        let Self { repository, name, version, uses_plain_http } = self;
        let mut words = Vec::from_iter(uses_plain_http.then(|| "--plain-http".into()));
        let alias = repository.strip_prefix('@').or(repository.strip_prefix("alias:"));
        let mut address = match (alias, repository.split_once("://")) {
            (Some(alias), _) => format!("{alias}/{name}"),
            (None, None | Some(("oci", _))) => {
                let registry = repository.trim_start_matches("oci://").trim_end_matches('/');
                format!("oci://{registry}/{name}").trim_end_matches('/').into()
            }
            (None, Some(_)) => {
                words.push(format!("--repo={repository}"));
                name.clone()
            }
        };
        match version {
            ChartVersion::Newest => {}
            ChartVersion::Matching(range) => words.push(format!("--version={range}")),
            ChartVersion::Tag(tag) => address += &format!(":{tag}"),
            ChartVersion::Digest(digest) => address += &format!("@{digest}"),
        }
        words.into_iter().chain(["--".into(), address]).collect()
    }
}
