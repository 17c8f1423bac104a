# What install.R, demo.R and test.R share. Run those from the package root.

# Without root, packages go to the user's own library.
if (file.access(.libPaths()[1], 2) != 0) {
  own <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
  dir.create(own, showWarnings = FALSE, recursive = TRUE)
  .libPaths(c(own, .libPaths()))
}
if (any(getOption("repos") == "@CRAN@")) {
  chooseCRANmirror(ind = 1, local.only = TRUE)
}
if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
  Sys.setenv(MAKEFLAGS = "-j2")
}
# testthat needs fs, which would otherwise ask for a system library.
Sys.setenv(USE_BUNDLED_LIBUV = "1")

# The least version of each package in these fields of DESCRIPTION.
declared <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  least <- ifelse(grepl(">=", entries), gsub(".*>= *|[)]", "", entries), "0.0")
  setNames(least, sub("[ (].*", "", entries))
}

lacking <- function(least) {
  Filter(
    function(name) {
      !nzchar(system.file(package = name)) ||
        packageVersion(name) < least[[name]]
    },
    unique(names(least))
  )
}

# install.packages() only warns when it fails.
install_lacking <- function(least) {
  if (length(lacking(least)) > 0) {
    install.packages(lacking(least))
  }
  if (length(lacking(least)) > 0) {
    stop("Could not install ", toString(lacking(least)), ".", call. = FALSE)
  }
}

install_quasifit <- function() {
  install_lacking(declared(c("Imports", "LinkingTo")))
  target <- paste0("--library=", shQuote(.libPaths()[1]))
  if (tools::Rcmd(c("INSTALL", target, ".")) != 0) {
    stop("Could not build quasifit.", call. = FALSE)
  }
}
