# The memory that collinearity_test() adds, beside the size of its candidates.
source("inst/benchmarks/harness.R")

n <- 5000
p <- 20000
set.seed(1)
x <- matrix(rnorm(n * 9), n)
y <- rbinom(n, 1, plogis(rowSums(x) / 5))
fit <- glm(y ~ x, binomial)
v <- runif(n * p, -1, 1)
dim(v) <- c(n, p)

# Each call has its own process, so that it cannot reuse what another has freed.
footprint <- function(work, ...) {
  if (!wanted(work)) {
    return(invisible())
  }
  run <- function() collinearity_test(fit, v, ..., early_stop = FALSE)
  bytes <- parallel::mccollect(parallel::mcparallel(added_memory(run)))[[1]]
  record(
    paste("collinearity_test,", work),
    added_mb = bytes / 2^20,
    percent_of_candidates = 100 * bytes / (8 * n * p),
    target = 10
  )
}

for (name in c("saddlepoint", "beta", "gaussian", "bootstrap", "signflip")) {
  footprint(name, calibration = name)
}
v[, 1] <- v[, 1] + y / 5
footprint("importance sampling", calibration = "gaussian")
save_results("collinearity-memory")
