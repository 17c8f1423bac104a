# How often a penalised fit fails on small, sparse or separated designs, beside
# geer on the same data. A fit fails if it stops, does not converge, or has a
# coefficient beyond 1e6. It is at a wrong root if the penalised equations, with
# the fit's own odds ratios, are not zero there.
source("inst/studies/harness.R")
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
# numerical gradient of the penalty.
distance_from_root <- function(beta, data, link, odds_ratios, delta) {
  x <- model.matrix(~ g + x + time, data)
  wave <- match(data$time, sort(unique(data$time)))
  equations <- function(beta) {
    eta <- drop(x %*% beta)
    tails <- link_tails(eta, link)
    Reduce(
      `+`,
      lapply(split(seq_along(eta), data$id), function(i) {
        i <- i[tails$mu[i] * tails$rest[i] > 1e-100]
        if (length(i) == 0) {
          return(0)
        }
        deviation <- sqrt(tails$mu[i] * tails$rest[i])
        rows <- cbind(
          x[i, , drop = FALSE] * tails$slope[i],
          ifelse(data$y[i] == 1, tails$rest[i], -tails$mu[i])
        ) /
          deviation
        correlation <- binary_correlation(
          tails$mu[i],
          tails$rest[i],
          odds_ratios[wave[i], wave[i]]
        )
        crossprod(rows[, 1:4, drop = FALSE], solve(correlation, rows))
      })
    )
  }
  at <- equations(beta)
  penalty <- vapply(
    1:4,
    function(j) {
      step <- 1e-5 * (1:4 == j)
      log(
        det(equations(beta + step)[, 1:4]) / det(equations(beta - step)[, 1:4])
      ) /
        2e-5
    },
    0
  )
  score <- at[, 5] + delta * penalty
  sqrt(sum(score * solve(at[, 1:4], score)))
}

quietly <- function(expr) {
  tryCatch(suppressWarnings(expr), error = function(e) NULL)
}
is_finite_fit <- function(fit) {
  isTRUE(fit$converged) && isTRUE(all(abs(coef(fit)) < 1e6))
}

with_geer <- function(data, link, corstr, delta, ours) {
  fit <- quietly(geer::geewa_binary(
    y ~ g + x + time,
    link,
    data,
    id = id,
    repeated = time,
    orstr = corstr,
    method = "pgee-jeffreys",
    control = geer::geer_control(jeffreys_power = delta)
  ))
  if (!is_finite_fit(fit)) {
    return(c(geer_failed = TRUE, geer_wrong_root = FALSE))
  }
  odds_ratios <- diag(length(unique(data$time)))
  odds_ratios[lower.tri(odds_ratios)] <- fit$alpha
  agrees <- !is.null(ours) && max(abs(coef(fit) - coef(ours))) < 1e-4
  distance <- if (agrees) {
    0
  } else {
    quietly(distance_from_root(
      coef(fit),
      data,
      link,
      odds_ratios + t(odds_ratios),
      delta
    ))
  }
  c(geer_failed = FALSE, geer_wrong_root = !isTRUE(distance < 1e-2))
}

one_design <- function(link, association, corstr) {
  data <- sparse_design(link)
  delta <- sample(c(0.1, 0.5), 1)
  fit <- quietly(qgee(
    y ~ g + x + time,
    binomial(link),
    data,
    id = id,
    waves = time,
    corstr = corstr,
    association = association,
    method = "pgee",
    delta = delta
  ))
  failed <- !is_finite_fit(fit) || !all(is.finite(confint(fit)))
  result <- c(
    failed = failed,
    weakened = !failed && (fit$shrinkage < 1 || fit$held),
    wrong_root = NA,
    geer_failed = NA,
    geer_wrong_root = NA
  )
  if (association == "odds_ratio") {
    result[3] <- !failed &&
      !isTRUE(
        1e-4 >
          quietly(distance_from_root(
            coef(fit),
            data,
            link,
            as.matrix(working_association(fit)),
            delta
          ))
      )
    result[4:5] <- with_geer(data, link, corstr, delta, fit)
  }
  result
}

structures <- data.frame(
  association = rep(c("odds_ratio", "correlation"), c(3, 5)),
  corstr = c(
    "independence",
    "exchangeable",
    "unstructured",
    "exchangeable",
    "ar1",
    "m-dependent",
    "toeplitz",
    "unstructured"
  ),
  runs = rep(c(450, 150), c(3, 5))
)
cells <- merge(data.frame(link = binary_links), structures)
counts <- t(vapply(
  seq_len(nrow(cells)),
  function(k) {
    runs <- simulate_runs(cells$runs[k], seed = k, function() {
      one_design(cells$link[k], cells$association[k], cells$corstr[k])
    })
    c(designs = nrow(runs), colSums(runs))
  },
  numeric(6)
))
save_study(cbind(cells[1:3], counts), "gee-convergence")
