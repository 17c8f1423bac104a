#' The covariance of a GEE fit's coefficients
#'
#' | `type` | estimator | reference law |
#' |---|---|---|
#' | `"CR2"` | the sandwich, corrected for leverage | t, Satterthwaite's df |
#' | `"CR2P"` | CR2 with pseudo-events, for a binary response | the same |
#' | `"CR3"` | Mancl and DeRouen's sandwich | the same |
#' | `"MBN"` | Morel, Bokossa and Neerchal's sandwich | normal |
#' | `"CR0"` | Liang and Zeger's sandwich, as in geepack | normal |
#' | `"model"` | trusts the working covariance | normal |
#'
#' CR2 is the estimator of Kauermann and Carroll, and its degrees of freedom are
#' Bell and McCaffrey's. They leave out a term of relative size about
#' coefficients over clusters when that would be very costly: past about 270
#' coefficients, or when clusters times coefficients cubed passes 4e10.
#'
#' CR2P is this package's own construction. Separated rows have residuals near
#' zero, so any sandwich is too narrow just where the penalty matters. The
#' Jeffreys penalty acts like adding \eqn{h_j / 2} successes and as many
#' failures to row \eqn{j}, where \eqn{h_j} is its leverage, and CR2P adds the
#' squared scores of those events to the middle of the sandwich. Its effect
#' fades as the sample grows. `vignette("gee", "quasifit")` shows the coverage.
#'
#' In the tails of the cauchit link a coefficient is like the reciprocal of a
#' small probability, and its error is far from symmetric. So for a penalised
#' cauchit fit CR2P also adds \eqn{(1 + 4\delta)^2 bb' s / (1 + s)}, where
#' \eqn{b = \Sigma_0^{-1}\nabla\log\det\Sigma_0} and \eqn{s = b'\Sigma_0 b}. The
#' constants were chosen by simulation. The term is small while the means stay
#' away from 0 and 1. Near separation it makes intervals so wide that tests have
#' almost no power, so test with another link there.
#'
#' The default for ordinary GEE is CR2, with one exception. A negative
#' exchangeable correlation gives rows of large clusters more weight than rows
#' of small ones. With few clusters that is often an accident of estimation, and
#' CR2 trusts it. If the weights differ more than twofold, the default is CR3,
#' and the summary says so.
#'
#' Some coefficients cannot be estimated without one particular cluster: that
#' cluster's own fixed effect, or a treatment that only it had. The fit leaves
#' the cluster no residual in that direction, so no sandwich can measure their
#' variance. CR2, CR2P and CR3 give `NA` for them, and for the predictions and
#' tests that depend on them; the summary names them. CR0 and MBN keep their
#' published formulas, which are too small there. emmeans reports such means as
#' not estimable; marginaleffects can then give no standard errors at all.
#'
#' @param object A [qgee()] fit.
#' @param type String from the table; `NULL` for the one chosen at the fit.
#' @param complete Logical: whether aliased coefficients get rows of `NA`.
#' @param ... Not used.
#' @return A matrix.
#' @references Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in
#'   standard errors for linear regression with multi-stage samples. *Survey
#'   Methodology* 28, 169-181.
#'
#'   Kauermann, G. and Carroll, R. J. (2001). A note on the efficiency of
#'   sandwich covariance matrix estimation. *Journal of the American Statistical
#'   Association* 96, 1387-1396.
#'
#'   Mancl, L. A. and DeRouen, T. A. (2001). A covariance estimator for GEE with
#'   improved small-sample properties. *Biometrics* 57, 126-134.
#'
#'   Morel, J. G., Bokossa, M. C. and Neerchal, N. K. (2003). Small sample
#'   correction for the variance of GEE estimators. *Biometrical Journal* 45,
#'   395-409.
#' @examples
#' fit <- qgee(uptake ~ log(conc) + Type, data = CO2, id = Plant)
#' sqrt(diag(vcov(fit)))
#' sqrt(diag(vcov(fit, type = "CR0")))
#' @export
vcov.qgee <- function(object, type = NULL, complete = TRUE, ...) {
  refuse_covariance(
    ...names(),
    instead = "`type`, and the clusters by `id` in qgee()"
  )
  object <- with_covariance(object, type)
  covariance <- coefficient_covariance(object, object$inference$covariance)
  kept <- check_flag(complete, "complete") | !object$aliased
  covariance[kept, kept, drop = FALSE]
}

check_gee_covariance <- function(type, name, engine) {
  type <- check_choice(
    type,
    name,
    c("CR2", "CR2P", "CR3", "MBN", "CR0", "model")
  )
  if (type == "CR2P" && !is_binomial(engine)) {
    abort("bad_argument", "The CR2P covariance needs a binomial family.")
  }
  type
}

# For methods that call the choice `vcov`. `given` are the names in their dots.
with_vcov_argument <- function(fit, vcov, given) {
  refuse_covariance(
    given,
    c("type", "cluster"),
    "`vcov`, and the clusters by `id` in qgee()"
  )
  with_covariance(fit, vcov, "vcov")
}

# The fit as if it had been made with `vcov = type`.
with_covariance <- function(fit, type, name = "type") {
  if (is.null(type) || identical(type, fit$spec$vcov)) {
    return(fit)
  }
  fit$spec$vcov <- check_gee_covariance(type, name, family_engine(fit$family))
  fit$cautious <- FALSE
  fit$inference <- with_gee_rows(fit, function(source, engine) {
    gee_inference(fit, source, engine, fit$spec$vcov)
  })
  fit
}

# The others are referred to the normal law.
uses_satterthwaite <- function(type) type %in% c("CR2", "CR2P", "CR3")

favours_large_clusters <- function(fit) {
  working <- fit$core$working
  if (working$form != "exchangeable" || working$odds_ratio) {
    return(FALSE)
  }
  sizes <- c(fit$layout$smallest, fit$layout$largest)
  row_weights <- 1 / (1 + (sizes - 1) * working$alpha)
  row_weights[2L] > 2 * row_weights[1L]
}

gee_sandwich <- function(fit, source, engine, type = fit$spec$vcov) {
  base <- switch(type, CR2 = , CR2P = "CR2", CR3 = "CR3", "CR0")
  new_sandwich(source, engine, fit$core, base, fit$layout$count)
}

#' @return A list of the `covariance` of the coordinates, and the `df` of each
#'   coefficient.
#' @noRd
gee_inference <- function(fit, source, engine, type) {
  sandwich <- gee_sandwich(fit, source, engine, type)
  inverse <- tcrossprod(sandwich$root)
  result <- if (type == "model") {
    list(covariance = fit$dispersion * inverse)
  } else if (uses_satterthwaite(type)) {
    sandwich_estimate(sandwich, coordinate_contrasts(fit$core$basis))
  } else {
    sandwich_estimate(sandwich)
  }
  if (type == "CR2P") {
    result$covariance <- blind_by_design(result$covariance, sandwich) +
      penalty_covariance(fit, source, engine, inverse)
  } else if (type == "MBN") {
    result$covariance <- morel_covariance(fit, result$covariance, inverse)
  }
  if (!uses_satterthwaite(type)) {
    result$df <- rep(Inf, length(fit$aliased))
  }
  result$df[fit$aliased | blind_coefficients(fit, result$covariance)] <- NA
  result
}

# For uses that have room for only one number.
least_gee_df <- function(fit) {
  most <- if (uses_satterthwaite(fit$spec$vcov)) fit$layout$count else Inf
  min(most, fit$inference$df, na.rm = TRUE)
}

# What CR2P adds to CR2.
penalty_covariance <- function(fit, source, engine, inverse) {
  core <- fit$core
  events <- sum_chunks(
    source,
    core_pseudo_events,
    engine,
    core,
    inverse,
    runtime()
  )
  covariance <- inverse %*% events %*% inverse
  if (fit$family$link != "cauchit" || fit$method == "gee") {
    return(covariance)
  }
  gradient <- penalty_gradient(source, engine, core, inverse)
  pull <- inverse %*% gradient
  curvature <- sum(gradient * pull)
  weight <- (1 + 4 * fit$spec$delta)^2 * curvature / (1 + curvature)
  covariance + weight * tcrossprod(pull)
}

# Of the information's log determinant. The pass is Pass::penalty_gradient.
penalty_gradient <- function(source, engine, core, inverse) {
  request <- c(core, list(pass = 2L, inverse = inverse))
  sum_chunks(source, core_gee_pass, engine, request, runtime())
}

morel_covariance <- function(fit, plain, inverse) {
  rows <- fit$survey$rows
  clusters <- fit$layout$count
  p <- fit$rank
  inflation <- (rows - 1) / (rows - p) * clusters / (clusters - 1)
  weight <- p / max(clusters - p, 2 * p)
  design_effect <- max(fit$dispersion, sum(plain * fit$core$information) / p)
  inflation * plain + weight * design_effect * inverse
}

#' The degrees of freedom of any contrasts
#'
#' @param contrasts Matrix with a contrast of the coordinates in each column.
#' @noRd
gee_contrast_df <- function(fit, contrasts) {
  if (!uses_satterthwaite(fit$spec$vcov)) {
    return(rep(Inf, ncol(contrasts)))
  }
  with_gee_rows(fit, function(source, engine) {
    batched_df(gee_sandwich(fit, source, engine), contrasts)
  })
}

batched_df <- function(sandwich, contrasts) {
  columns <- seq_len(ncol(contrasts))
  batches <- split(columns, (columns - 1L) %/% max(ncol(sandwich$root), 32L))
  df <- lapply(batches, function(batch) {
    sandwich_estimate(sandwich, contrasts[, batch, drop = FALSE])$df
  })
  as.double(unlist(df))
}
