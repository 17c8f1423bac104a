#' The options that every call into the core takes
#'
#' @return A list, read by `as_runtime()` in src/bindings/runtime.h.
#' @noRd
runtime <- function() {
  given <- options("quasifit.threads", "quasifit.vector_width")
  if (!identical(given, last_options$given)) {
    last_options$checked <- list(
      threads = count_option("quasifit.threads", 2L),
      vector_width = count_option("quasifit.vector_width", 8L)
    )
    last_options$given <- given
  }
  last_options$checked
}

# Checking them at every call would slow a small fit.
last_options <- new.env(parent = emptyenv())

count_option <- function(name, default) {
  value <- getOption(name)
  if (is.null(value)) {
    return(default)
  }
  check_number(value, paste0("options(", name, ")"), 1, 1024, whole = TRUE)
}

#' A progress reporter that stays silent for quick work
#'
#' @param label String: what is being done.
#' @return A function of one string, which says how far the work has come.
#'   It sends a message at most every two seconds.
#' @noRd
new_progress <- function(label) {
  if (!isTRUE(getOption("quasifit.progress", interactive()))) {
    return(function(state) NULL)
  }
  last <- proc.time()[[3L]]
  function(state) {
    now <- proc.time()[[3L]]
    if (now - last >= 2) {
      last <<- now
      message(label, ": ", state)
    }
  }
}
