# Each candidate's p-value, alone and adjusted for the search.

resampled_calibrations <- c("gaussian", "bootstrap", "signflip")

# Which law gives a single candidate's p-value, under each calibration.
marginal_laws <- c(
  saddlepoint = "saddlepoint",
  beta = "beta",
  chisq = "chisq",
  asymptotic = "chisq",
  gaussian = "beta",
  bootstrap = "saddlepoint",
  signflip = "saddlepoint"
)

#' @param cosine Doubles.
#' @param df Number: the null model's residual degrees of freedom.
#' @noRd
log_beta_p <- function(cosine, df) {
  t <- abs(cosine) * sqrt((df - 1) / pmax.int((1 - cosine) * (1 + cosine), 0))
  log(2) + pt(-t, df - 1, log.p = TRUE)
}

#' The log p-values of single candidates
#'
#' Those in closed form cost as much as the scan, so they wait to be asked for.
#'
#' @param test A `"collinearity_test"`.
#' @param which Integer: the candidates.
#' @noRd
candidate_log_p <- function(test, which = seq_along(test$scan$cosine)) {
  cosine <- test$scan$cosine[which]
  switch(
    marginal_laws[[test$calibration]],
    beta = log_beta_p(cosine, test$df),
    chisq = log(2) + pnorm(-sqrt(test$n) * abs(cosine), log.p = TRUE),
    if (test$scan$beta_floor) {
      pmax.int(test$scan$log_p[which], log_beta_p(cosine, test$df))
    } else {
      test$scan$log_p[which]
    }
  )
}

#' The distinct candidates with the smallest adjusted p-values, in order
#'
#' @param count Whole number: how many.
#' @noRd
leading_candidates <- function(test, count) {
  scan <- test$scan
  if (test$calibration != "saddlepoint") {
    return(core_smallest(-abs(scan$cosine), scan$distinct, count))
  }
  found <- core_smallest(scan$log_p, scan$distinct, count)
  if (!scan$beta_floor) {
    return(found)
  }
  # The floor only raises a p-value, so no others can overtake these.
  worst <- max(candidate_log_p(test, found))
  rivals <- scan$distinct[scan$log_p[scan$distinct] <= worst]
  rivals[core_smallest(candidate_log_p(test, rivals), seq_along(rivals), count)]
}

#' The log p-values of candidates, as if each were the best of them all
#'
#' @param log_p Doubles: their values from `candidate_log_p()`.
#' @noRd
adjusted_log_p <- function(test, which, log_p) {
  count <- length(test$scan$distinct)
  squares <- test$scan$cosine[which]^2
  sampled <- test$monte_carlo
  if (test$calibration == "asymptotic") {
    return(log_asymptotic_p(test$n * squares, count))
  }
  bonferroni <- pmin.int(0, log_p + log(count))
  if (is.null(sampled)) {
    return(bonferroni)
  }
  if (is.null(sampled$maxima)) {
    # Importance sampling has looked at the largest cosine alone.
    largest <- squares >= test$statistic / test$n * (1 - 1e-9)
    return(replace(bonferroni, which(largest), sampled$log_p))
  }
  below <- findInterval(
    squares * tie_margin,
    sort(sampled$maxima),
    left.open = TRUE
  )
  hits <- sampled$draws - below
  log(
    if (sampled$stopped && names(test$statistic) == "T") {
      hits / sampled$draws
    } else {
      (hits + 1) / (sampled$draws + 1)
    }
  )
}

asymptotic_critical <- function(alpha, count) {
  2 * log(count / (alpha * sqrt(pi))) - log(log(2 * count / alpha))
}

# Inverts that: x = log(2 count / alpha) solves 2 x - log(x) = T + log(4 pi).
log_asymptotic_p <- function(statistic, count) {
  target <- statistic + log(4 * pi)
  x <- target
  for (step in 1:8) {
    x <- x - (2 * x - log(x) - target) / (2 - 1 / x)
  }
  pmin.int(0, log(2 * count) - x)
}

#' The value of n R^2 above which a candidate is significant
#'
#' The saddlepoint has none, since each candidate has its own law.
#'
#' @noRd
critical_statistic <- function(test, alpha) {
  count <- length(test$scan$distinct)
  maxima <- test$monte_carlo$maxima
  if (!is.null(maxima)) {
    rank <- floor(alpha * (length(maxima) + 1))
    return(if (rank < 1) Inf else test$n * sort(maxima, TRUE)[rank])
  }
  switch(
    test$calibration,
    asymptotic = asymptotic_critical(alpha, count),
    chisq = qchisq(alpha / count, 1, lower.tail = FALSE),
    test$n * qbeta(alpha / count, 0.5, (test$df - 1) / 2, lower.tail = FALSE)
  )
}

candidate_table <- function(test, which) {
  scan <- test$scan
  log_p <- candidate_log_p(test, which)
  log_adjusted <- adjusted_log_p(test, which, log_p)
  columns <- list(
    term = candidate_names(scan$names, which),
    cosine = scan$cosine[which],
    statistic = scan$cosine[which] * scan$score_unit,
    p.value = exp(log_p),
    log.p.value = log_p,
    p.adjusted = exp(log_adjusted),
    log.p.adjusted = log_adjusted
  )
  untested <- is.na(columns$cosine)
  if (any(untested)) {
    columns[-1L] <- lapply(columns[-1L], replace, untested, NA)
  }
  attr(columns, "row.names") <- .set_row_names(length(which))
  `class<-`(columns, "data.frame")
}

#' @export
as_p_values.collinearity_test <- function(p, ...) {
  every <- seq_along(p$scan$cosine)
  log_p <- replace(candidate_log_p(p), is.na(p$scan$cosine), NA)
  names(log_p) <- candidate_names(p$scan$names, every)
  as_p_values(log_p, scale = "log", na.rm = TRUE)
}
