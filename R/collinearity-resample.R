# Monte Carlo p-values. Draws come from R's generator, a panel at a time, so
# neither the threads nor the parts nor the batches change them.

# kPanelWidth in src/kernel/single.h.
panel_width <- 32L

# The draws are in single precision, so this near a value counts as a tie.
tie_margin <- 1 - 2e-5

# The most draws to hold at once: about 64 MB of them.
batch_limit <- function(n) {
  panel_width * min(64, max(1, 2^24 %/% (panel_width * n)))
}

#' Pack a batch of draws for `tally_draws()`
#'
#' @param sampler Function of the draws' places in the batch, which gives their
#'   values one draw after another.
#' @param done,count Whole numbers: the draws before this batch, and in it.
#' @param flipped Logical: are the draws signs for the residuals?
#' @noRd
new_batch <- function(null, sampler, done, count, flipped = FALSE) {
  between_collections <- panel_width * ceiling(2^17 / panel_width / null$n)
  panels <- lapply(seq(1, count, by = panel_width), function(first) {
    # R would let the draws' temporaries pile up before it collected them.
    if (first > 1 && (first - 1) %% between_collections == 0) {
      gc(FALSE, full = FALSE)
    }
    values <- sampler(first:min(count, first + panel_width - 1))
    core_collinearity_panel(null, values, flipped, runtime())
  })
  list(
    panels = panels,
    count = count,
    threshold = 0,
    flipped = if (flipped) null$residuals / sqrt(null$pearson),
    label = sprintf("Draws %.0f to %.0f", done + 1, done + count)
  )
}

residual_sampler <- function(null, calibration) {
  draw <- switch(
    calibration,
    gaussian = function(count) rnorm(null$n * count),
    signflip = function(count) 2 * (runif(null$n * count) < 0.5) - 1,
    bootstrap = bootstrap_sampler(null)
  )
  function(places) draw(length(places))
}

#' Besag and Clifford's sequential Monte Carlo p-value
#'
#' @param observed Number: the largest squared cosine, or their sum.
#' @param settings List of the `sampler`, `calibration`, `statistic`, `draws`
#'   and `early_stop`.
#' @return A list of `log_p`, its `relative_error`, the `draws` used, whether
#'   they `stopped` early, and each one's largest squared cosine in `maxima`.
#' @noRd
resampled_p <- function(scan, null, observed, settings) {
  most <- settings$draws
  enough <- if (settings$early_stop) max(20, ceiling(most / 10)) else Inf
  flipped <- settings$calibration == "signflip"
  progress <- new_progress("Resampling")
  maxima <- hits <- NULL
  while ((done <- length(hits)) < most && sum(hits) < enough) {
    # Aim a little past the draw at which the hits should be enough.
    rate <- if (done == 0L) 0.75 else sum(hits) / done
    wanted <- panel_width *
      ceiling(1.2 * (enough - sum(hits)) / rate / panel_width)
    count <- min(wanted, most - done, batch_limit(null$n))
    batch <- new_batch(null, settings$sampler, done, count, flipped)
    tally <- tally_draws(scan, batch)
    maxima <- c(maxima, tally$max)
    hits <- c(hits, tally[[settings$statistic]] >= observed * tie_margin)
    progress(count_of(length(hits), "draw"))
  }
  stopped <- sum(hits) >= enough
  used <- if (stopped) which(hits)[enough] else most
  p <- if (stopped) enough / used else (sum(hits) + 1) / (most + 1)
  list(
    log_p = log(p),
    relative_error = sqrt((1 - p) / (p * used)),
    draws = used,
    stopped = stopped,
    maxima = maxima[seq_len(used)]
  )
}

#' The chance that a Gaussian vector falls in some candidate's cap
#'
#' Each draw falls in a cap chosen at random, and counts for one over the number
#' of caps that hold it (Owen, Maximov and Chertkov, 2019).
#'
#' @param observed Number: the squared cosine at the caps' rims.
#' @param log_bound Number: the log of the sum of the caps' chances.
#' @noRd
importance_p <- function(scan, null, observed, log_bound, draws) {
  progress <- new_progress("Importance sampling")
  shares <- NULL
  while ((done <- length(shares)) < draws) {
    # The caps' centres are held too, in double precision.
    count <- min(draws - done, batch_limit(8 * null$n))
    caps <- scan$distinct[sample.int(length(scan$distinct), count, TRUE)]
    chosen <- sort(unique(caps))
    centres <- candidate_directions(scan, chosen)
    sampler <- function(places) {
      own <- centres[, match(caps[places], chosen), drop = FALSE]
      draw_in_caps(own, observed, null)
    }
    batch <- new_batch(null, sampler, done, count)
    batch$threshold <- observed * tie_margin
    shares <- c(shares, 1 / pmax(1, tally_draws(scan, batch)$beyond))
    progress(count_of(length(shares), "draw"))
  }
  list(
    log_p = log_bound + log(mean(shares)),
    relative_error = sd(shares) / mean(shares) / sqrt(draws),
    draws = draws,
    stopped = FALSE
  )
}

# Uniform unit vectors, orthogonal to the null space, in the caps about
# the columns of `centres`.
draw_in_caps <- function(centres, rim, null) {
  sine2 <- draw_cap_sines(ncol(centres), rim, null$df)
  by_column <- function(x) rep(x, each = null$n)
  across <- matrix(rnorm(length(centres)), null$n)
  across <- across - null$basis %*% crossprod(null$basis, across)
  along <- colSums(across * centres)
  scale <- sqrt(sine2 / (colSums(across^2) - along^2))
  inward <- sqrt(1 - sine2) - along * scale
  across * by_column(scale) + centres * by_column(inward)
}

# The squared sine is Beta((df - 1) / 2, 1 / 2), cut off at 1 - rim. Rejection
# from a power law stays exact where quantile functions would underflow.
draw_cap_sines <- function(count, rim, df) {
  kept <- NULL
  while (length(kept) < count) {
    sine2 <- (1 - rim) * runif(count)^(2 / (df - 1))
    kept <- c(kept, sine2[runif(count)^2 * (1 - sine2) <= rim])
  }
  kept[seq_len(count)]
}
