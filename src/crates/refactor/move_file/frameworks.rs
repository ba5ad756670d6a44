//! Where each framework looks for an application's files, unless its settings say otherwise.

use regex::Regex;
use regraft_base::edit::RelPath;
use regraft_js::symbols::files::Files;

pub struct Framework {
    pub name: &'static str,
    package: &'static str,
    /// The stem of its settings file, which marks an application that has no manifest of its own.
    settings: Option<&'static str>,
    /// Patterns of paths in an application, with `.js` also for JSX and TypeScript. A file has to go
    /// on matching its pattern, with the same captures. `root` may change if it does for all files.
    places: &'static [&'static str],
    /// Patterns of the folders that it finds by name, though any one file may leave them.
    folders: &'static str,
}

const FRAMEWORKS: &[Framework] = &[
    Framework {
        name: "Astro",
        package: "astro",
        settings: Some("astro.config"),
        places: &[
            r"src/pages/(?:[^_/][^/]*/)*[^_/][^/]*\.(?:astro|html|js|mdx?)",
            r"src/(actions|middleware)(?:/index)?\.js",
            r"src/(content|live)[./]config\.m?js",
        ],
        folders: "public|src/content/[^/]+",
    },
    Framework {
        name: "Create React App",
        package: "react-scripts",
        settings: None,
        places: &[r"src/(index|setupProxy|setupTests)\.js", r"public/index\.html"],
        folders: "public",
    },
    Framework {
        name: "Expo Router",
        package: "expo-router",
        settings: None,
        places: &[r"(?<root>src/)?app/(?:.*/)?(?:(_layout)|[^/]+)\.js"],
        folders: "public",
    },
    Framework {
        name: "Gatsby",
        package: "gatsby",
        settings: Some("gatsby-config"),
        places: &[r"gatsby-(browser|config|node|ssr)\.m?js", r"src/(api|pages)/.*\.(?:js|mdx)"],
        folders: "static",
    },
    Framework {
        name: "Next.js",
        package: "next",
        settings: Some("next.config"),
        places: &[
            r"(?<root>src/)?pages/(?:(404|500|_app|_document|_error)|(api)/.*|.*)\.(?:js|mdx)",
            r"(?<root>src/)?app/(?:[^_/][^/]*/)*(default|error|global-error|layout|loading|not-found|page|route|template)\.(?:js|mdx)",
            r"(?<root>src/)?app/(?:[^_/][^/]*/)*(apple-icon|favicon|icon|manifest|opengraph-image|robots|sitemap|twitter-image)\.\w+",
            r"(?<root>src/)?(instrumentation|instrumentation-client|mdx-components|middleware|proxy)\.js",
        ],
        folders: "public",
    },
    Framework {
        name: "Nuxt",
        package: "nuxt",
        settings: Some("nuxt.config"),
        places: &[
            r"(app/|src/)?(app|error)\.vue",
            r"(app/|src/)?pages/.*\.vue",
            // A page asks for a layout or a middleware by its file's name.
            r"(app/|src/)?(layouts/.*)\.vue",
            r"(app/|src/)?middleware/(?:[^/]*\.global|([^/]*))\.js",
            r"(app/|src/)?plugins/[^/]*?(?:/index)?(\.client|\.server)?\.js",
            r"(src/)?server/(?:api|routes|(middleware|plugins))/.*\.js",
        ],
        folders: "public",
    },
    Framework {
        name: "React Router",
        package: "@react-router/dev",
        settings: Some("react-router.config"),
        places: &[r"app/(entry\.client|entry\.server|root|routes)\.js"],
        folders: "public",
    },
    Framework {
        name: "Remix",
        package: "@remix-run/dev",
        settings: Some("remix.config"),
        places: &[
            r"app/(entry\.client|entry\.server|root)\.js",
            r"app/routes/[^/]*(?:/index|/route)?\.(?:js|mdx)",
        ],
        folders: "public",
    },
    Framework {
        name: "SvelteKit",
        package: "@sveltejs/kit",
        settings: None,
        places: &[
            r"src/(app|error)\.html",
            r"src/(hooks|hooks\.client|hooks\.server|instrumentation\.server|service-worker)(?:/index)?\.js",
            r"src/params/([^/]*)\.js",
            r"src/routes/(?:.*/)?\+(\w+)(?:@[^/]*)?(\.svelte|\.server\.js|\.js)",
        ],
        folders: "static",
    },
    Framework {
        name: "Vite",
        package: "vite",
        settings: None,
        places: &[r"index\.html"],
        folders: "public",
    },
    Framework {
        name: "Vue CLI",
        package: "@vue/cli-service",
        settings: None,
        places: &[r"src/main\.js"],
        folders: "public",
    },
];

pub struct Patterns {
    pub framework: &'static Framework,
    pub places: Vec<Regex>,
    pub folders: Regex,
}

impl Framework {
    fn patterns(&'static self) -> Patterns {
        let whole = |pattern: &&str| Regex::new(&format!("^(?:{pattern})$")).expect("it is valid");
        Patterns {
            framework: self,
            places: self.places.iter().map(whole).collect(),
            folders: whole(&self.folders),
        }
    }

    fn is_used_in(&self, files: &Files<'_>, folder: &RelPath) -> bool {
        let has_settings = |stem| {
            let names = ["js", "mjs", "cjs", "ts", "mts"].map(|it| format!("{stem}.{it}"));
            names.iter().any(|it| files.id(&folder.child(it)).is_some())
        };
        depends_on(files, folder, self.package) || self.settings.is_some_and(has_settings)
    }
}

/// Whether the manifest in `folder` itself names `package`.
pub fn depends_on(files: &Files<'_>, folder: &RelPath, package: &str) -> bool {
    let own = files.project.package_at(folder).map(|it| files.project.package(it));
    own.is_some_and(|it| it.manifest.depends_on(package).is_some())
}

/// Those of the frameworks that have an application in `folder`.
pub fn patterns_in(files: &Files<'_>, folder: &RelPath) -> Vec<Patterns> {
    FRAMEWORKS.iter().filter(|it| it.is_used_in(files, folder)).map(Framework::patterns).collect()
}

/// The folder of the application around `path` that uses the framework `name`.
pub fn application_of(files: &Files<'_>, path: &RelPath, name: &str) -> Option<RelPath> {
    let framework = FRAMEWORKS.iter().find(|it| it.name == name)?;
    path.ancestors().filter_map(RelPath::new).find(|it| framework.is_used_in(files, it))
}
