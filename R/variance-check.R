#' Check a fit's variance function
#'
#' Sorts the rows into bins by fitted value, and averages the squared
#' standardised Pearson residuals in each. If the variance function is right the
#' averages stay near 1. If they rise, the true variance grows faster with the
#' mean than the model's does.
#'
#' The band holds one bin's average with probability near `level` when the
#' variance is right. It is a gamma law, with the spread that the squared
#' residuals have. Rows with the same fitted value share a bin, so there may be
#' fewer than `bins`. Rows of zero weight or of leverage 1, and separated rows,
#' are left out.
#'
#' @param fit A [qglm()] fit.
#' @param bins Whole number: how many bins, of about equal size.
#' @param level Number in (0, 1): the coverage of the band.
#' @return A data frame with a row per bin: its `n` rows, their mean `fitted`
#'   value, the average `ratio`, and the band's `lower` and `upper` ends. It has
#'   a [plot()] method.
#' @seealso [compare_variance()], [plot.qglm()].
#' @examples
#' fit <- qglm(proportion ~ site + variety, quasibinomial, leaf_blotch)
#' check_variance(fit)
#' plot(check_variance(fit))
#' @export
check_variance <- function(fit, bins = 5, level = 0.95) {
  check_number(bins, "bins", 1, 1e4, whole = TRUE)
  check_level(level)
  rows <- standardised_rows(check_fit(fit, "qglm"), fit_chunk(fit))
  bin_variance(fit, rows, bins, level)
}

#' The `fitted` values and standardised Pearson residuals of the rows that count
#'
#' @param chunk The rows of `model`.
#' @noRd
standardised_rows <- function(model, chunk) {
  chunk <- unseparated(chunk, model)
  values <- core_fitted(
    chunk,
    fit_engine(model),
    model$core,
    residual_values,
    runtime()
  )
  leverage <- row_leverage(chunk, model$core, values$weights)
  kept <- leverage <= full_leverage
  if (!any(kept) || model$pearson == 0) {
    abort(
      "exact_fit", "The model fits exactly, so it has no residuals to check."
    )
  }
  pearson <- sqrt(values$weights) *
    abs(values$residuals) *
    sign(in_use(chunk, "y") - values$mu)
  list(
    fitted = values$mu[kept],
    residual = pearson[kept] /
      sqrt(dispersion.qglm(model) * (1 - leverage[kept]))
  )
}

# Numbers groups of similar size, keeping together values that differ only by
# rounding.
equal_bins <- function(x, bins) {
  sorting <- order(x)
  ties <- rle(signif(x[sorting], 10L))$lengths
  bin <- ceiling((cumsum(ties) - ties / 2) * bins / length(x))
  replace(integer(length(x)), sorting, rep(match(bin, unique(bin)), ties))
}

bin_means <- function(x, bin) as.vector(rowsum(x, bin)) / tabulate(bin)

bin_variance <- function(model, rows, bins, level) {
  bin <- equal_bins(rows$fitted, bins)
  squares <- rows$residual^2
  n <- tabulate(bin)
  # An estimated dispersion pins the average of all bins to 1.
  unpinned <- if (estimates_dispersion(model)) 1 - n / sum(n) else 1
  shape <- n / (var(squares / mean(squares)) * unpinned)
  shape[!is.finite(shape)] <- NA
  band <- function(p) qgamma(p, shape, shape)
  structure(
    data.frame(
      n,
      fitted = bin_means(rows$fitted, bin),
      ratio = bin_means(squares, bin),
      lower = band((1 - level) / 2),
      upper = band((1 + level) / 2)
    ),
    family = family_label(model$family),
    class = c("variance_check", "data.frame")
  )
}

# -1 below the band, 1 above it, and 0 within it or if there is none.
band_side <- function(check) {
  side <- (check$ratio > check$upper) - (check$ratio < check$lower)
  replace(side, is.na(side), 0L)
}

#' @export
print.variance_check <- function(x, digits = 3L, ...) {
  cat("Mean squared standardised residual", attr(x, "family"), sep = ": ")
  cat("\n\n")
  table <- as.data.frame(x)
  if (all(c("ratio", "lower", "upper") %in% names(x))) {
    table[[" "]] <- c("low", "", "high")[band_side(x) + 2L]
  }
  print(table, digits = digits, row.names = FALSE)
  invisible(x)
}
