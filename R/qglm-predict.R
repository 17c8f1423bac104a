#' Predictions from a quasi-likelihood fit
#'
#' Under separation a prediction is its limit: infinite on the link scale if the
#' row diverges, and `NA` if the data do not fix which way. Such rows have no
#' standard error.
#'
#' Standard errors use the fit's covariance. An interval is for the mean: it is
#' made on the link scale, with the degrees of freedom of [summary.qglm()], and
#' then transformed. With a clustered covariance each row has Satterthwaite's
#' degrees of freedom or, past 1000 rows, the least of the coefficients'.
#'
#' @inheritParams vcov.qglm
#' @param object A [qglm()] or [qglm_fit()] fit.
#' @param newdata A data frame, or a matrix for a fit made from one. `NULL`
#'   means the rows of the fit.
#' @param type String: `"link"`, `"response"` or `"terms"`.
#' @param se.fit Logical: whether to give standard errors.
#' @param terms Character: the terms wanted, for `type = "terms"`.
#' @param na.action A function for missing values in `newdata`. The default
#'   predicts `NA`.
#' @param interval String: `"none"` or `"confidence"`.
#' @param level Number in (0, 1): the interval's coverage.
#' @return A vector, or with an `interval` a matrix of `fit`, `lwr` and `upr`.
#'   With `se.fit`, a list of that as `fit`, `se.fit` and `residual.scale`.
#' @examples
#' fit <- qglm(dist ~ poly(speed, 2), quasipoisson, cars)
#' new <- data.frame(speed = c(10, 20))
#' predict(fit, new, type = "response", interval = "confidence")
#' @export
predict.qglm <- function(
  object,
  newdata = NULL,
  type = c("link", "response", "terms"),
  se.fit = FALSE,
  dispersion = NULL,
  terms = NULL,
  na.action = na.pass,
  interval = c("none", "confidence"),
  level = 0.95,
  ...
) {
  type <- check_choice(type, "type", c("link", "response", "terms"))
  bounded <- check_choice(interval, "interval", c("none", "confidence")) !=
    "none"
  covariance <- if (check_flag(se.fit, "se.fit") || bounded) {
    refuse_covariance(...names())
    fit_covariance(object, dispersion = dispersion)
  }
  if (is.null(newdata) && is.null(covariance) && type != "terms") {
    return(stored_prediction(object, type))
  }
  rows <- predicted_rows(object, newdata, na.action)
  result <- if (type == "terms") {
    if (bounded) {
      abort("unsupported", "Terms have no `interval`: use `se.fit`.")
    }
    centres <- term_centres(object)
    predict_terms(object, rows, centres, covariance, terms)
  } else {
    predict_means(
      object,
      rows,
      covariance$matrix,
      type == "response",
      if (bounded) level,
      interval_df(object, rows, covariance)
    )
  }
  result <- lapply(result, function(x) {
    if (is.null(newdata)) {
      restore_rows(object, x, napredict)
    } else {
      napredict(rows$na.action, x)
    }
  })
  if (type == "terms") {
    parts <- centres * object$coefficients
    attr(result$fit, "constant") <- sum(parts[!object$aliased])
  }
  if (!se.fit) {
    return(result$fit)
  }
  c(result, residual.scale = sqrt(dispersion %||% dispersion.qglm(object)))
}

# A chunk, with its linear predictor `eta`.
predicted_rows <- function(fit, newdata, na.action) {
  if (is.null(newdata)) {
    rows <- with_rows(fit_chunk(fit), NULL)
    rows$eta <- bare(fit$linear.predictors)
    return(rows)
  }
  rows <- new_data_chunk(fit, newdata, na.action)
  warn_inestimable(fit, rows)
  eta <- limit_predictor(rows, fit$core, fit$separation)
  rows$eta <- replace(eta, is.nan(eta), NA)
  rows
}

interval_df <- function(fit, rows, covariance) {
  if (is.null(covariance$clusters) || rows$n > 1000L) {
    return(least_df(fit, covariance))
  }
  contrasts <- t(core_expand(rows, fit$core$basis, runtime()))
  contrast_df(fit, replace(contrasts, !is.finite(contrasts), 0))
}

# As in predict.lm(), terms are centred if there is an intercept.
predict_terms <- function(fit, rows, centres, covariance, wanted) {
  labels <- attr(fit_terms(fit), "term.labels")
  x <- dense_design(rows) - rep(centres, each = rows$n)
  by_term <- function(f) {
    values <- vapply(
      seq_along(labels),
      function(term) {
        columns <- which(rows$assign == term & !fit$aliased)
        f(x[, columns, drop = FALSE], columns)
      },
      numeric(rows$n)
    )
    dim(values) <- c(rows$n, length(labels))
    dimnames(values) <- list(rows$row_names, labels)
    rethrow(
      values[, wanted %||% seq_along(labels), drop = FALSE],
      "bad_argument",
      "`terms` are not all in the model"
    )
  }
  result <- list(fit = by_term(function(x, j) x %*% fit$coefficients[j]))
  if (!is.null(covariance)) {
    v <- coefficient_covariance(fit, covariance$matrix)
    result$se.fit <- by_term(function(x, j) sqrt(rowSums(x %*% v[j, j] * x)))
  }
  result
}

term_centres <- function(fit) {
  intercept <- attr(fit_terms(fit), "intercept")
  intercept * unname(colMeans(dense_design(with_rows(fit_chunk(fit), NULL))))
}
