#' The extended quasi-likelihood
#'
#' \eqn{Q^+ = -\frac12 \sum \{d/\phi + \log(2\pi\phi V(y)/w)\}} at
#' \eqn{\phi = D/n}, where \eqn{d} is a row's deviance and \eqn{D} their sum.
#' Unlike the deviance, it can compare variance functions: larger is better.
#'
#' \eqn{V(y)} vanishes at the boundary, so counts use Nelder and Pregibon's
#' amendment in every row: \eqn{V(y + 1/6)}, or its counterpart for successes in
#' trials. For other responses on the boundary, and wherever the deviance is
#' infinite, \eqn{Q^+} is `NA`: any value would reflect only the constant put in
#' place of zero. [compare_variance()] has a criterion that is always defined.
#'
#' @param fit A [qglm()] fit.
#' @return A number.
#' @references Nelder, J. A. and Pregibon, D. (1987). An extended
#'   quasi-likelihood function. *Biometrika* 74, 221-232.
#' @examples
#' extended_ql(qglm(count ~ insecticide, quasipoisson, insects))
#' @export
extended_ql <- function(fit) {
  with_fit_source(check_fit(fit, "qglm"), function(source) {
    variance_likelihoods(fit, source)[["extended_ql"]]
  })
}

#' The extended quasi-likelihood and the Gaussian pseudo-likelihood
#'
#' @param source The rows of `model`.
#' @noRd
variance_likelihoods <- function(model, source) {
  engine <- fit_engine(model)
  source <- unseparated(source, model)
  counts <- engine$variance$support != "real" &&
    sum_chunks(source, count_fractions, engine$variance$support) == 0
  logs <- sum_chunks(source, log_variances, engine, model$core, counts)
  n <- unseparated_count(model)
  # Rounding can leave the deviance of an exact fit just below zero.
  dispersions <- c(max(model$deviance, 0), model$pearson) / n
  value <- -(n + n * log(2 * pi * dispersions) + logs) / 2
  if (!is.finite(logs[1L]) || has_infinite_deviance(engine, model$survey)) {
    value[1L] <- NA
  }
  c(extended_ql = value[[1L]], pseudo_likelihood = value[[2L]])
}

row_trials <- function(chunk) {
  in_use(chunk, "trials") %||% in_use(chunk, "weights", 1)
}

count_fractions <- function(chunk, support) {
  counts <- in_use(chunk, "y")
  if (support == "unit") {
    trials <- row_trials(chunk)
    counts <- c(trials, counts * trials)
  }
  sum(abs(counts - round(counts)) > 1e-8)
}

# The sums of log(V / w) at the responses and at the means.
log_variances <- function(chunk, engine, core, counts) {
  y <- in_use(chunk, "y")
  if (length(y) == 0L) {
    return(c(0, 0))
  }
  amendment <- 1
  if (counts && engine$variance$support == "unit") {
    trials <- row_trials(chunk)
    y <- (trials * y + 1 / 6) / (trials + 1 / 3)
    amendment <- (trials + 1 / 3)^2 / (trials * (trials + 1 / 6))
  } else if (counts) {
    y <- y + 1 / 6
  }
  variance <- batch_member(
    engine$family,
    "variance",
    engine$variance$size %||% 1L
  )
  at_response <- suppressWarnings(log(
    amendment * variance(y, used_rows(chunk)) / in_use(chunk, "weights", 1)
  ))
  # The working weight has V(mu) without the cancellation in 1 - mu.
  values <- core_fitted(chunk, engine, core, working_values, runtime())
  slope <- link_values(engine, values$eta)$slope
  c(sum(at_response), sum(2 * log(abs(slope)) - log(values$weights)))
}
