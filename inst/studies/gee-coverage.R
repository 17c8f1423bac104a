# Coverage of 95% intervals for a cluster-level effect `g` and a row-level
# effect `x`, with an exchangeable working association. In the separated
# designs one group has a success probability near 0.98, so that it often has
# no failures at all. The cauchit link needs a coefficient of 16 for that, which
# such samples cannot tell from 5: that is the extreme design, and its separated
# design has the logit's coefficient.
source("inst/studies/harness.R")
source("inst/studies/gee-designs.R")

cluster_sizes <- function(cell) {
  rep_len(if (cell$sizes == "equal") 4 else c(1, 2, 3, 6, 25), cell$clusters)
}

covers <- function(fit, truth) {
  inside <- function(type) {
    bounds <- confint(fit, names(truth), vcov = type)
    bounds[, 1] <= truth & truth <= bounds[, 2]
  }
  c(
    default = inside(NULL),
    CR2 = inside("CR2"),
    MBN = inside("MBN"),
    CR0 = inside("CR0")
  )
}

penalised_run <- function(cell) {
  link <- make.link(cell$link)$linkfun
  heavy_tailed <- cell$link == "cauchit" && cell$design == "separated"
  ends <- link(c(0.4, if (cell$design == "regular") 0.6 else 0.98))
  if (heavy_tailed) {
    ends[2] <- qlogis(0.98)
  }
  truth <- c(g = diff(ends), x = diff(link(c(0.4, 0.5))))
  data <- binary_clusters(
    cluster_sizes(cell),
    c(ends[1], truth, 0),
    cell$link,
    0.3
  )
  covers(
    qgee(
      y ~ g + x,
      binomial(cell$link),
      data,
      id = id,
      corstr = "exchangeable",
      method = "pgee",
      delta = cell$delta
    ),
    truth
  )
}

# Ordinary GEE refuses separated data, so those are drawn again.
ordinary_run <- function(cell) {
  truth <- c(g = 0.5, x = 0.3)
  data <- binary_clusters(cluster_sizes(cell), c(-0.3, truth, 0), "logit", 0.3)
  eta <- drop(cbind(data$g, data$x) %*% truth)
  u <- clustered_uniforms(data$id, 0.3)
  data$y <- switch(
    cell$family,
    binomial = data$y,
    poisson = qpois(u, 2 * exp(eta)),
    gaussian = eta + qnorm(u)
  )
  tryCatch(
    covers(
      suppressWarnings(qgee(
        y ~ g + x,
        cell$family,
        data,
        id = id,
        corstr = "exchangeable"
      )),
      truth
    ),
    quasifit_separation = function(e) ordinary_run(cell)
  )
}

coverage_table <- function(run, runs, ...) {
  cells <- expand.grid(
    clusters = c(10, 20, 50),
    sizes = c("equal", "unequal"),
    ...,
    stringsAsFactors = FALSE
  )
  rates <- lapply(seq_len(nrow(cells)), function(k) {
    cell <- as.list(cells[k, ])
    rate <- percent(simulate_runs(runs, function() run(cell), seed = k))
    message(paste(c(cell, rate), collapse = " "))
    rate
  })
  cbind(cells, runs, do.call(rbind, rates))
}

save_study(
  coverage_table(
    ordinary_run,
    2000,
    family = c("binomial", "poisson", "gaussian")
  ),
  "gee-coverage-ordinary"
)
penalised_table <- function(design, link) {
  coverage_table(
    penalised_run,
    1000,
    design = design,
    link = link,
    delta = c(0.1, 0.5)
  )
}
save_study(
  rbind(
    penalised_table(c("regular", "separated"), binary_links),
    penalised_table("extreme", "cauchit")
  ),
  "gee-coverage-penalised"
)
