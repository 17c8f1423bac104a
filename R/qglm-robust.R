# Sandwich covariances of a fit, and their degrees of freedom.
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
  blind <- blind_coefficients(fit, covariance$matrix)
  min(covariance$clusters, covariance$df[is.finite(fit$coefficients) & !blind])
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
