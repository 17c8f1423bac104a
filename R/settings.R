# The settings of the iteration, from a user's `control` and `penalty`.

default_settings <- list(
  epsilon = 1e-10,
  maxit = 100L,
  delta = 0,
  patience = 7L,
  held = 0L,
  stop_at_edge = FALSE,
  report = NULL
)

#' @param control List of `epsilon`, `maxit` and `trace`, or some of them.
#' @noRd
fit_settings <- function(control) {
  settings <- default_settings
  if (length(control) == 0L) {
    return(settings)
  }
  control <- name_settings(control)
  settings$epsilon <- check_number(
    control$epsilon %||% settings$epsilon,
    "epsilon",
    0,
    open = TRUE
  )
  settings$maxit <- check_number(
    control$maxit %||% settings$maxit,
    "maxit",
    1,
    1e9,
    whole = TRUE
  )
  trace <- control$trace %||% FALSE
  if (check_flag(if (is.numeric(trace)) trace > 0 else trace, "trace")) {
    settings$report <- function(iteration, step) {
      message(iteration_state(iteration, step))
    }
  }
  settings
}

# The list that a glm() fit keeps.
as_control <- function(settings) {
  c(settings[c("epsilon", "maxit")], trace = !is.null(settings$report))
}

setting_names <- c("epsilon", "maxit", "trace")

# As in glm.control(), a name may be abbreviated.
name_settings <- function(control) {
  if (!is.list(control)) {
    abort(
      "bad_argument",
      "`control` must be a list, such as list(maxit = 200), not ",
      describe(control), "."
    )
  }
  given <- names(control) %||% character(length(control))
  found <- pmatch(given, setting_names, duplicates.ok = TRUE)
  if (anyNA(found)) {
    unknown <- fill_labels(given, rep("(unnamed)", length(given)))[is.na(found)]
    abort(
      "bad_argument", "Unknown argument or `control` setting: ",
      enumerate(unknown, quote = "`"),
      ". The settings are `epsilon`, `maxit` and `trace`."
    )
  }
  setNames(control, setting_names[found])
}

# Beside `control`, nothing would read a setting given on its own.
check_no_settings <- function(...) {
  stray <- intersect(...names(), setting_names)
  if (length(stray) > 0L) {
    abort(
      "bad_argument", "`control` is given, so ", enumerate(stray, quote = "`"),
      " must go inside it."
    )
  }
  check_no_dots(...)
}

iteration_state <- function(iteration, step) {
  paste0("iteration ", iteration, ", relative step ", format(step, digits = 2L))
}

# glm() hands on the arguments that it does not know in `control`.
matrix_settings <- function(control, penalty, delta) {
  if (is.list(control)) {
    penalty <- control[["penalty"]] %||% penalty
    delta <- control[["delta"]] %||% delta
    control[c("penalty", "delta")] <- NULL
  }
  penalise(fit_settings(control), penalty, delta)
}
