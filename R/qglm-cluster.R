# Reading the `cluster` of qglm() and of its methods.

read_qglm_call <- function(call, env) {
  if (!is.null(call[["cluster"]])) {
    call$cluster <- cluster_expression(call$cluster, env)
  }
  read_call(call, env, c("weights", "etastart", "mustart", "offset", "cluster"))
}

# A one-sided formula stands for its variable.
cluster_expression <- function(given, env) {
  value <- if (is.name(given)) get0(as.character(given), env) else given
  if (!is.call(value) || !identical(value[[1L]], quote(`~`))) {
    return(given)
  }
  variables <- attr(terms(as.formula(value, env)), "variables")
  if (length(value) != 2L || length(variables) != 2L) {
    abort("bad_argument", "`cluster` must name one variable, as in `~ id`.")
  }
  variables[[2L]]
}

with_cluster <- function(chunk, frame) {
  cluster <- .subset2(frame, "(cluster)")
  if (!is.null(cluster)) {
    chunk$extras <- list(`(cluster)` = cluster)
  }
  chunk
}

#' As `with_fit_source()`, with other clusters
#'
#' @param cluster A formula, a vector, or NULL for the fit's own.
#' @noRd
with_clusters <- function(fit, cluster, action) {
  if (is.null(cluster)) {
    return(with_fit_source(fit, action))
  }
  if (inherits(cluster, "formula")) {
    variable <- cluster_expression(cluster, environment(cluster))
    stored <- .subset2(fit[["model"]], deparse1(variable))
    if (is.null(stored)) {
      variable <- resolve_cluster(variable, environment(cluster), fit)
      return(with_fit_source(fit, action, list(cluster = variable)))
    }
    cluster <- stored
  }
  chunk <- fit_chunk(fit)
  omitted <- fit$na.action
  if (length(omitted) > 0L && length(cluster) == chunk$n + length(omitted)) {
    cluster <- cluster[-omitted]
  }
  action(with_cluster(chunk, list(`(cluster)` = cluster)))
}

# What the data lack belongs to the environment of the formula that names it,
# which need not be that of the model's formula.
resolve_cluster <- function(variable, env, fit) {
  if (!is.null(fit[["parts"]]) || identical(env, environment(fit$terms))) {
    return(variable)
  }
  rethrow(
    eval(variable, stored_model(fit)$data, env),
    "bad_data",
    "`cluster` cannot be read"
  )
}
