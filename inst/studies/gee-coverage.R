# Coverage of 95% intervals for a cluster-level effect `g` and a row-level
# effect `x`, with an exchangeable working association. In the separated
# designs one group has a success probability near 0.98, so that it often has
# no failures at all. The cauchit link needs a coefficient of 16 for that: that
# is the extreme design, and its separated design has the logit's coefficient.
source("inst/studies/gee-cells.R")
source("inst/studies/gee-designs.R")

cluster_sizes <- function(cell) {
  rep_len(if (cell$sizes == "equal") 4 else c(1, 2, 3, 6, 25), cell$clusters)
}

# The peer's covariance is geer's default for a penalised fit, and geepack's for
# an ordinary one. It doubles the time, so it is tried only with geer's default
# link and penalty.
covers <- function(fit, truth, with_peer = TRUE) {
  inside <- function(type) {
    bounds <- confint(fit, names(truth), vcov = type)
    bounds[, 1] <= truth & truth <= bounds[, 2]
  }
  peer <- if (fit$method == "gee") "CR0" else "MBN"
  c(default = inside(NULL), peer = if (with_peer) inside(peer) else NA * truth)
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
    truth,
    with_peer = cell$link == "logit" && cell$delta == 0.5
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

# A cell that looks low gets four times the runs, to tell chance from a fault.
coverage_of <- function(run) {
  function(cell, seed) {
    runs <- simulate_runs(500, function() run(cell), seed)
    if (min(percent(runs[, c("default.g", "default.x")])) < 93) {
      runs <- rbind(runs, simulate_runs(1500, function() run(cell), -seed))
    }
    c(runs = nrow(runs), percent(runs))
  }
}

coverage_cells <- function(...) {
  expand.grid(
    clusters = c(10, 20, 50),
    sizes = c("equal", "unequal"),
    ...,
    stringsAsFactors = FALSE
  )
}

penalised <- coverage_cells(
  delta = c(0.1, 0.5),
  design = c("separated", "regular", "extreme"),
  link = binary_links
)
penalised <- subset(penalised, design != "extreme" | link == "cauchit")
study_cells("gee-coverage-penalised", penalised, coverage_of(penalised_run))

ordinary <- coverage_cells(family = c("binomial", "poisson", "gaussian"))
study_cells("gee-coverage-ordinary", ordinary, coverage_of(ordinary_run))
