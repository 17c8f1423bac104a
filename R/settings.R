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
  known <- c("epsilon", "maxit", "trace")
  if (!is.list(control) || !all((names(control) %||% "") %in% known)) {
    abort(
      "bad_argument",
      "Unknown argument or `control` setting: ",
      enumerate(setdiff(names(control) %||% "(unnamed)", known), quote = "`"),
      ". The settings are `epsilon`, `maxit` and `trace`."
    )
  }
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
  if (isTRUE(as.logical(control$trace))) {
    settings$report <- function(iteration, step) {
      message(iteration_state(iteration, step))
    }
  }
  settings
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
