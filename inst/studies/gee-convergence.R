# How often a penalised fit fails on small, sparse or separated designs, beside
# geer on the same data. A fit fails if it stops, does not converge, or has a
# coefficient beyond 1e6. It is at a wrong root if the penalised equations, with
# the fit's own working association, are not zero there. That is not checked for
# geer's correlations.
source("inst/studies/gee-cells.R")
source("inst/studies/gee-designs.R")
# Otherwise a missing peer would count as one that always fails.
invisible(loadNamespace("geer"))

sparse_design <- function(link) {
  clusters <- sample(c(6, 8, 10, 15, 20, 30), 1)
  data <- binary_clusters(
    rep(sample(2:6, 1), clusters),
    c(
      runif(1, -2.5, 0.5),
      sample(c(0, 2, 4, 8), 1),
      sample(c(0, 0.5, 3), 1),
      0.1
    ),
    link,
    latent_correlation = sample(c(0, 0.3, 0.6, 0.9), 1)
  )
  # Half the designs lose a fifth of their rows, and some a whole cluster.
  data <- data[runif(nrow(data)) > sample(c(0, 0.2), 1), ]
  usable <- qr(model.matrix(~ g + x + time, data))$rank == 4
  if (usable && anyDuplicated(data$id)) data else sparse_design(link)
}

# The length of the next scoring step in standard errors, in plain R and with a
# numerical gradient of the penalty. `working` is a matrix by wave of the
# cell's kind of association.
distance_from_root <- function(beta, data, cell, working) {
  x <- model.matrix(~ g + x + time, data)
  wave <- match(data$time, sort(unique(data$time)))
  fitted_eta <- drop(x %*% beta)
  equations <- function(x, eta) {
    tails <- link_tails(eta, cell$link)
    Reduce(
      `+`,
      lapply(split(seq_along(eta), data$id), function(i) {
        # A row whose variance has vanished is a row of zeros. Under odds ratios
        # it is also uncorrelated with the rest.
        if (cell$association == "odds_ratio") {
          i <- i[tails$mu[i] * tails$rest[i] > 1e-100]
        }
        if (length(i) == 0) {
          return(0)
        }
        deviation <- sqrt(pmax(tails$mu[i] * tails$rest[i], 1e-100))
        rows <- cbind(
          x[i, , drop = FALSE] * tails$slope[i],
          ifelse(data$y[i] == 1, tails$rest[i], -tails$mu[i])
        ) /
          deviation
        correlation <- working[wave[i], wave[i]]
        if (cell$association == "odds_ratio") {
          correlation <- binary_correlation(
            tails$mu[i],
            tails$rest[i],
            correlation
          )
        }
        crossprod(rows[, 1:4, drop = FALSE], solve(correlation, rows))
      })
    )
  }
  # Differences lose their digits unless the information is near the identity.
  x <- x %*% solve(chol(equations(x, fitted_eta)[, 1:4]))
  at <- equations(x, fitted_eta)
  log_det <- function(shift) log(det(equations(x, fitted_eta + shift)[, 1:4]))
  penalty <- apply(1e-6 * x, 2, function(h) log_det(h) - log_det(-h)) / 2e-6
  score <- at[, 5] + cell$delta * penalty
  sqrt(sum(score * solve(at[, 1:4], score)))
}

quietly <- function(expr) {
  tryCatch(suppressWarnings(expr), error = function(e) NULL)
}
is_finite_fit <- function(fit) {
  isTRUE(fit$converged) && isTRUE(all(abs(coef(fit)) < 1e6))
}

is_off_root <- function(tolerance, ...) {
  !isTRUE(quietly(distance_from_root(...)) < tolerance)
}

geer_fit <- function(data, cell) {
  control <- geer::geer_control(jeffreys_power = cell$delta)
  if (cell$association == "odds_ratio") {
    return(geer::geewa_binary(
      y ~ g + x + time,
      cell$link,
      data,
      id = id,
      repeated = time,
      orstr = cell$corstr,
      method = "pgee-jeffreys",
      control = control
    ))
  }
  geer::geewa(
    y ~ g + x + time,
    binomial(cell$link),
    data,
    id = id,
    repeated = time,
    corstr = cell$corstr,
    method = "pgee-jeffreys",
    control = control,
    phi_fixed = TRUE
  )
}

with_geer <- function(data, cell, ours) {
  fit <- quietly(geer_fit(data, cell))
  failed <- !is_finite_fit(fit)
  wrong_root <- if (cell$association == "odds_ratio") FALSE else NA
  agrees <- !failed && !is.null(ours) && max(abs(coef(fit) - coef(ours))) < 1e-4
  if (!is.na(wrong_root) && !failed && !agrees) {
    odds_ratios <- diag(length(unique(data$time)))
    odds_ratios[lower.tri(odds_ratios)] <- fit$alpha
    odds_ratios <- odds_ratios + t(odds_ratios)
    wrong_root <- is_off_root(1e-2, coef(fit), data, cell, odds_ratios)
  }
  c(geer_failed = failed, geer_wrong_root = wrong_root)
}

# A coefficient that rests on one cluster rightly has no df and no interval.
has_intervals <- function(fit) {
  all(is.finite(confint(fit)[!is.na(tidy(fit)$df), ]))
}

one_design <- function(cell) {
  data <- sparse_design(cell$link)
  cell$delta <- sample(c(0.1, 0.5), 1)
  fit <- quietly(qgee(
    y ~ g + x + time,
    binomial(cell$link),
    data,
    id = id,
    waves = time,
    corstr = cell$corstr,
    association = cell$association,
    method = "pgee",
    delta = cell$delta
  ))
  failed <- !is_finite_fit(fit) || !has_intervals(fit)
  working <- if (!failed) as.matrix(working_association(fit))
  c(
    designs = 1,
    failed = failed,
    weakened = !failed && (fit$shrinkage < 1 || fit$held),
    wrong_root = !failed && is_off_root(1e-4, coef(fit), data, cell, working),
    with_geer(data, cell, fit)
  )
}

structures <- data.frame(
  association = rep(c("odds_ratio", "correlation"), c(3, 5)),
  corstr = c(
    "independence", "exchangeable", "unstructured", "exchangeable", "ar1",
    "m-dependent", "toeplitz", "unstructured"
  )
)
cells <- merge(data.frame(link = binary_links), structures)
study_cells("gee-convergence", cells, function(cell, seed) {
  colSums(simulate_runs(160, function() one_design(cell), seed))
})
