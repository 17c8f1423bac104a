# Sandwich covariances of a fit, and Wald tests under any covariance.
#
# A model is a fit, or the value of `describe_solution()`.

#' @param source The rows of `model`, with any cluster in `extras`.
#' @param type String: a robust covariance.
#' @param contrasts Matrix: the contrasts of the coordinates, in columns, whose
#'   degrees of freedom are wanted; or NULL.
#' @return The list that `fit_covariance()` gives, with the `sandwich` if there
#'   are clusters.
#' @noRd
robust_covariance <- function(model, source, type, contrasts = NULL) {
  if (is_clustered(type)) {
    sandwich <- cluster_sandwich(model, source, type)
    estimate <- sandwich_estimate(sandwich, contrasts)
    return(list(
      type = type,
      matrix = estimate$covariance,
      df = estimate$df,
      clusters = sandwich$clusters,
      sandwich = sandwich
    ))
  }
  inverse <- inverse_information(model$core)
  meat <- sum_chunks(
    unseparated(source, model),
    row_meat,
    fit_engine(model),
    model$core,
    inverse,
    c(HC0 = 0, HC1 = 0, HC2 = 1, HC3 = 2)[[type]],
    dispersion.qglm(model)
  )
  if (type == "HC1") {
    meat <- meat * unseparated_count(model) / model$df.residual
  }
  list(
    type = type,
    matrix = inverse %*% meat %*% inverse,
    df = dispersion_df(model)
  )
}

unseparated_count <- function(model) {
  model$survey$rows - (model$separation$count %||% 0)
}

#' A robust covariance as a fit stores it
#'
#' @param family The family that `source` was read with.
#' @noRd
chosen_covariance <- function(fit, source, family, type) {
  source <- reweigh(source, family, fit$family)
  contrasts <- if (is_clustered(type)) coordinate_contrasts(fit$core$basis)
  covariance <- robust_covariance(fit, source, type, contrasts)
  covariance$sandwich <- NULL
  covariance
}

# A leverage this close to 1 leaves a residual that is only rounding.
full_leverage <- 1 - 1e-8

#' The Gram matrix of the rows' scores, each divided by (1 - h)^(power / 2)
#'
#' @param inverse Matrix: the inverse information.
#' @noRd
row_meat <- function(chunk, engine, core, inverse, power, dispersion) {
  values <- core_fitted(chunk, engine, core, residual_values, runtime())
  squares <- (values$weights * values$residuals)^2
  squares[values$weights == 0] <- 0
  if (power > 0) {
    leverage <- row_leverage(chunk, core, values$weights, inverse)
    squares <- squares / if (power == 1) 1 - leverage else (1 - leverage)^2
    alone <- which(leverage > full_leverage)
    squares[alone] <- dispersion * values$weights[alone]
  }
  weighted_gram(chunk, core$basis, squares)
}

# The outputs of core_fitted() that residual diagnostics need.
residual_values <- c(FALSE, TRUE, TRUE, TRUE, FALSE)

row_leverage <- function(
  chunk,
  core,
  weights,
  inverse = inverse_information(core)
) {
  weights * core_quadratic_forms(chunk, core$basis, inverse, runtime())
}

# Z' diag(weights) Z is the information of a weighted least squares fit.
weighted_gram <- function(chunk, basis, weights) {
  p <- length(basis$scale)
  if (!is.finite(sum(weights))) {
    return(matrix(NaN, p, p))
  }
  normal_equations(chunk, basis, weights)$information
}

# Those of least squares, for `weights` and a `response` of the rows in use.
normal_equations <- function(chunk, basis, weights, response = NULL) {
  spread <- function(x) {
    if (is.null(chunk$rows)) x else replace(numeric(chunk$n), chunk$rows, x)
  }
  y <- if (is.null(response)) numeric(chunk$n) else spread(response)
  chunk[c("y", "weights", "offset")] <- list(y, spread(weights), NULL)
  at <- summarise_at(chunk, least_squares, basis, numeric(length(basis$scale)))
  at[c("score", "information")]
}

least_squares <- list(
  link = stock_links$identity,
  variance = list(name = "power", parameter = 0),
  margin = 1,
  canonical = TRUE,
  batch_rows = 0L,
  constant = c(0, 0)
)

# The `score`, expected `information` and `deviance`, if the point is `valid`.
summarise_at <- function(
  source,
  engine,
  basis,
  coordinates,
  with_information = TRUE
) {
  request <- list(
    basis = basis,
    coordinates = coordinates,
    curvature = as.double(with_information),
    origin = 0
  )
  at <- sum_chunks(source, summarise_chunk, engine, request)
  c(at, valid = at$sums[1L] == 0, deviance = -2 * at$sums[2L])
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

cluster_sandwich <- function(model, source, type) {
  source <- unseparated(source, model)
  source <- modify_chunks(source, group_by_cluster)
  if (is_in_parts(source)) {
    check_clusters_whole(source)
  }
  count <- check_cluster_count(sum_chunks(source, count_clusters))
  new_sandwich(source, fit_engine(model), model$core, type, count)
}

group_by_cluster <- function(chunk) {
  chunk$extras[["(id)"]] <- chunk$extras[["(cluster)"]]
  group_rows(chunk, chunk$extras[["(id)"]], name = "cluster")
}

count_clusters <- function(chunk) length(chunk$clusters$ends)

#' Satterthwaite's degrees of freedom under a fit's clustered covariance
#'
#' @param contrasts Matrix with a contrast of the coordinates in each column.
#' @noRd
contrast_df <- function(fit, contrasts) {
  with_fit_source(fit, function(source) {
    robust_covariance(fit, source, covariance_type(fit), contrasts)$df
  })
}

# For uses that have room for only one number.
least_df <- function(fit, covariance = fit_covariance(fit)) {
  if (is.null(covariance$clusters)) {
    return(covariance$df)
  }
  min(covariance$clusters, covariance$df[is.finite(fit$coefficients)])
}

#' A covariance with all that `wald_test()` needs
#'
#' @param source The rows of `model`.
#' @noRd
testing_covariance <- function(model, source, type) {
  if (type == "model") {
    model_covariance(model)
  } else {
    robust_covariance(model, source, type)
  }
}

#' The Wald test that contrasts are zero
#'
#' @param covariance The value of `testing_covariance()`.
#' @param contrasts Matrix with a contrast of the coordinates in each column.
#' @return The numbers `statistic` (F), `df2` and `p.value`.
#' @noRd
wald_test <- function(model, covariance, contrasts) {
  wanted <- c("statistic", "df2", "p.value")
  if (!is.null(covariance$sandwich) && ncol(contrasts) > 0L) {
    return(cluster_wald_test(covariance$sandwich, covariance$matrix, contrasts)[
      wanted
    ])
  }
  known <- cluster_wald_test(model, covariance$matrix, contrasts, df = Inf)
  f_test(known[["statistic"]], ncol(contrasts), covariance$df[1L])
}

f_test <- function(statistic, df1, df2) {
  p <- if (isTRUE(df1 > 0 && df2 > 0)) {
    pf(statistic, df1, df2, lower.tail = FALSE)
  } else {
    NA
  }
  c(statistic = statistic, df2 = df2, p.value = p)
}

#' Which contrasts of the coefficients the data leave free or send to infinity
#'
#' @param weights Matrix with a contrast in each row.
#' @noRd
is_inestimable <- function(model, weights) {
  free <- free_directions(model)
  rowSums(abs(weights %*% free) > 1e-8 * abs(weights) %*% abs(free)) > 0
}

free_directions <- function(model) {
  none <- matrix(0, length(model$core$coordinates), 0L)
  cbind(none, model$null_space$coefficients, model$separation$coefficients)
}

# A solution for the rows that are not separated. Estimable contrasts of it are
# those of the limit.
finite_coefficients <- function(model) {
  drop(core_to_coefficients(model$core$basis, model$core$coordinates))
}
