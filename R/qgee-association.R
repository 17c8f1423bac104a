# The working association that a fit starts from.
#
# As the core reads it, that is a list of a `form`, whether its values are an
# `odds_ratio`, and `alpha` or a `table` with a row and column for each wave.

#' @param source A source from `arrange_clusters()`.
#' @param spec The value of `gee_specification()`.
#' @return A list of the `working` association and, if the iteration is to
#'   estimate it, the `rules` for that.
#' @noRd
initial_association <- function(source, spec) {
  layout <- source$layout
  corstr <- spec$corstr
  if (corstr == "independence" || layout$largest < 2) {
    return(list(working = list(form = "independence", odds_ratio = FALSE)))
  }
  tabled <- corstr %in% tabled_structures
  working <- list(
    form = if (tabled) "by_wave" else corstr,
    odds_ratio = spec$odds_ratio
  )
  if (corstr == "fixed") {
    working$table <- fixed_table(spec, layout$waves)
    return(list(working = working))
  }
  if (spec$odds_ratio) {
    working[[if (tabled) "table" else "alpha"]] <- odds_ratios(source, spec)
    return(list(working = working))
  }
  rules <- list(
    largest_cluster = layout$largest,
    whole_lags = layout$whole_lags %||% TRUE
  )
  if (tabled) {
    working$table <- diag(length(layout$waves))
    rules$parameter <- pair_parameters(layout, spec)
    rules$patterns <- if (layout$largest == length(layout$waves)) {
      list(seq_along(layout$waves))
    } else {
      unique(do.call(c, map_chunks(source, core_wave_patterns)))
    }
  } else {
    working$alpha <- 0.3
  }
  list(working = working, rules = rules)
}

wave_lags <- function(layout) {
  steps <- wave_steps(layout)
  abs(outer(steps, steps, "-"))
}

# Numbers the parameters of a table. A pair of waves with 0 has no correlation.
pair_parameters <- function(layout, spec) {
  size <- length(layout$waves)
  parameter <- matrix(0, size, size)
  if (spec$corstr == "unstructured") {
    parameter[lower.tri(parameter)] <- seq_len(size * (size - 1) / 2)
    return(parameter + t(parameter))
  }
  lags <- signif(wave_lags(layout), 8L)
  reach <- if (spec$corstr == "m-dependent") spec$max_lag else Inf
  parameter[] <- match(lags, sort(unique(lags[lags > 0 & lags <= reach])), 0L)
  parameter
}

fixed_table <- function(spec, waves) {
  table <- spec$working
  labels <- as.character(waves)
  if (all(labels %in% rownames(table))) {
    kept <- match(labels, rownames(table))
    table <- table[kept, kept, drop = FALSE]
  }
  if (nrow(table) != length(waves)) {
    abort(
      "bad_argument", "`working` has ", nrow(table), " rows, but there are ",
      length(waves), " waves: ", enumerate(labels), "."
    )
  }
  matrix(as.double(table), nrow(table))
}

check_working <- function(working, odds_ratio) {
  refuse <- function(...) abort("bad_argument", "`working` must ", ..., ".")
  if (!is.numeric(working) || !is.matrix(working) || length(working) == 0L) {
    refuse("be a matrix when corstr = \"fixed\", not ", describe(working))
  }
  if (odds_ratio) {
    diag(working) <- 1
  }
  if (!all(is.finite(working)) || !isSymmetric(unname(working))) {
    refuse("be finite and symmetric")
  }
  if (odds_ratio && any(working <= 0)) {
    refuse("hold positive odds ratios")
  }
  if (!odds_ratio && !is_correlation_matrix(working)) {
    refuse("be a positive definite correlation matrix")
  }
  working
}

is_correlation_matrix <- function(x) {
  all(abs(diag(x) - 1) < 1e-8) &&
    min(eigen(x, symmetric = TRUE, only.values = TRUE)$values) > 1e-8
}

# Pooled from the responses alone, so they stay finite under separation.
odds_ratios <- function(source, spec) {
  size <- length(source$layout$waves)
  if (size == 0L || size > most_dense_waves) {
    return(order_free_odds_ratio(source, spec$zeta))
  }
  counts <- sum_chunks(source, core_pair_tables, size)
  logs <- drop(log(counts + spec$zeta) %*% c(1, -1, -1, 1))
  if (spec$corstr == "exchangeable") {
    return(exp(mean(logs[rowSums(counts) > 0])))
  }
  dim(logs) <- c(size, size)
  exp(logs + t(logs))
}

# One table of all pairs, in which each cluster counts by its size. The floor
# keeps the largest cluster's correlation matrix positive definite.
order_free_odds_ratio <- function(source, zeta) {
  cells <- sum_chunks(source, order_free_table) + zeta
  largest <- source$layout$largest
  max(cells[1L] * cells[2L] / cells[3L]^2, (largest - 2) / largest)
}

order_free_table <- function(chunk) {
  totals <- function(x) diff(c(0, cumsum(x)[chunk$clusters$ends]))
  sizes <- cluster_sizes(chunk)
  yes <- totals(in_use(chunk, "y"))
  no <- sizes - yes
  weight <- 1 / (2 * pmax(sizes - 1, 1))
  if (!is.null(chunk$weights)) {
    weight <- weight * totals(in_use(chunk, "weights")) / sizes
  }
  c(
    sum(weight * yes * (yes - 1)),
    sum(weight * no * (no - 1)),
    sum(weight * yes * no)
  )
}
