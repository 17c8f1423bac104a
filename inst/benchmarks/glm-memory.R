# The memory that qglm_fit() adds, in vectors of n doubles.
source("inst/benchmarks/harness.R")

# Vectors this long are returned to the system when freed, so none is reused.
n <- 5e6
set.seed(1)
x <- matrix(rnorm(n * 20, sd = 0.2), n)
y <- as.double(rbinom(n, 1, plogis(x[, 1])))
for (family in list(binomial(), quasipoisson())) {
  bytes <- added_memory(function() qglm_fit(x, y, family = family))
  record(
    paste0("qglm_fit, ", family$family, ", n = 5e+06, p = 20"),
    vectors_added = bytes / (8 * n),
    target = 10
  )
}
save_results("glm-memory")
