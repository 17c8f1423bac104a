#' Compare models by QAIC
#'
#' \eqn{\mathrm{QAIC} = -2\ell/\hat c + 2k}, where \eqn{\ell} is the Poisson,
#' binomial or negative binomial log-likelihood that has the fits' variance, and
#' \eqn{k} counts the coefficients and the dispersion.
#'
#' One c-hat serves all the models, as does the largest model's estimate of a
#' variance parameter. The models need not be nested, but must share their rows
#' and their variance. Other variances, and responses that are not whole counts,
#' have no such likelihood: use [anova.qglm()] or [compare_variance()].
#'
#' @param ... Fits from [qglm()], or one list of them. Names label the rows.
#' @param c_hat A positive number, or `NULL` for Pearson's dispersion in the
#'   model that has the most coefficients.
#' @return A data frame with a row per fit, in the order given: `model`, `k`,
#'   `logLik`, `QAIC`, its excess `delta` over the least, and Akaike's `weight`.
#'   The attribute `c_hat` has the value used.
#' @references Lebreton, J.-D., Burnham, K. P., Clobert, J. and Anderson, D. R.
#'   (1992). Modeling survival and testing biological hypotheses using marked
#'   animals. *Ecological Monographs* 62, 67-118.
#' @examples
#' full <- qglm(breaks ~ wool * tension, quasipoisson, warpbreaks)
#' qaic(full, update(full, . ~ wool + tension), update(full, . ~ tension))
#' @export
qaic <- function(..., c_hat = NULL) {
  fits <- list(...)
  if (length(fits) == 1L && is.list(fits[[1L]]) && !is.object(fits[[1L]])) {
    fits <- fits[[1L]]
  }
  if (length(fits) == 0L) {
    abort("bad_argument", "qaic() needs at least one fit.")
  }
  largest <- check_comparable(fits)
  saturated <- with_fit_source(largest, function(source) {
    saturated_likelihood(fit_problem(largest, source))
  })
  c_hat <- check_dispersion(c_hat, "c_hat") %||% pearson_dispersion(largest)
  if (is.na(saturated) || !isTRUE(c_hat > 0)) {
    abort_no_qaic(largest)
  }
  log_likelihood <- saturated -
    vapply(fits, deviance_under, 0, largest$family) / 2
  k <- elements(fits, "rank") + 1
  value <- -2 * log_likelihood / c_hat + 2 * k
  delta <- value - min(value)
  table <- data.frame(
    model = fill_labels(names(fits), vapply(fits, model_label, "")),
    k,
    logLik = log_likelihood,
    QAIC = value,
    delta,
    weight = proportions(exp(-delta / 2)),
    row.names = NULL
  )
  structure(table, c_hat = c_hat, class = c("qaic", "data.frame"))
}

# A fit's deviance with the variance parameter of another family.
deviance_under <- function(fit, family) {
  if (same_parameter(fit$family, family)) {
    return(fit$deviance)
  }
  family <- set_parameter(fit$family, family$parameter)
  with_fit_source(fit, function(source) {
    own_model(fit, fit_problem(fit, source, family))$deviance
  })
}

# NA unless the responses are counts and the variance is that of a law for them.
saturated_likelihood <- function(problem) {
  variance <- problem$engine$variance
  source <- problem$source
  if (is_binomial(problem$engine)) {
    value <- sum_chunks(source, likelihood_constant, "binomial")
  } else if (source$survey$fractional > 0) {
    value <- NA
  } else if (identical(variance$name, "negbin")) {
    value <- sum_chunks(source, saturated_negbin, variance$parameter)
  } else if (is_poisson(problem$engine)) {
    value <- sum_chunks(source, likelihood_constant, "poisson")
  } else {
    value <- NA
  }
  if (is.finite(value)) value else NA_real_
}

saturated_negbin <- function(chunk, k) {
  y <- in_use(chunk, "y")
  sum(in_use(chunk, "weights", 1) * dnbinom(y, size = k, mu = y, log = TRUE))
}

abort_no_qaic <- function(fit) {
  if (!isTRUE(pearson_dispersion(fit) > 0)) {
    abort(
      "no_likelihood", "The largest model fits exactly, so it gives no c-hat."
    )
  }
  abort(
    "no_likelihood",
    "QAIC needs whole counts with a Poisson, binomial or negative binomial ",
    "variance, and this fit (", family_label(fit$family), ") has no such ",
    "likelihood. Use ", if (is.na(fit$aic)) "drop1() or anova()." else "AIC()."
  )
}

#' @export
print.qaic <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  if (!is.null(attr(x, "c_hat"))) {
    cat(
      "QAIC with c-hat = ", format(attr(x, "c_hat"), digits = digits), "\n\n",
      sep = ""
    )
  }
  print(as.data.frame(x), digits = digits, right = FALSE, row.names = FALSE)
  invisible(x)
}
