# collinearity_test() beside statmod, plain R and the BLAS.
source("inst/benchmarks/harness.R")
need("statmod", "Matrix")

set.seed(1)
null_fits <- function(n) {
  x <- matrix(rnorm(n * 9), n)
  eta <- rowSums(x) / 5
  y <- rbinom(n, 1, plogis(eta))
  # glm.scoretest() uses the weights of the last iteration but one.
  list(
    logistic = glm(y ~ x, binomial, epsilon = 1e-14),
    linear = glm(eta + rnorm(n) ~ x, gaussian)
  )
}
scores <- function(test) test$scan$cosine * test$scan$score_unit
ours <- function(fit, v, ...) function() scores(collinearity_test(fit, v, ...))
statmod <- function(fit, v) {
  list(`statmod::glm.scoretest` = function() statmod::glm.scoretest(fit, v))
}

fit <- null_fits(100)$logistic
v <- matrix(rnorm(100 * 1000), 100)
race("small: default, 100 x 1000", ours(fit, v), statmod(fit, v), 3)

n <- 5000
p <- 20000
fits <- null_fits(n)
fit <- fits$logistic
v <- runif(n * p, -1, 1)
dim(v) <- c(n, p)

race("default, logistic", ours(fit, v), statmod(fit, v), 40)
race("default, linear", ours(fits$linear, v), statmod(fits$linear, v), 40)

blocked_scores <- function() {
  d <- sqrt(fit$weights)
  probes <- d * cbind(d * fit$residuals, qr.Q(fit$qr))
  unlist(lapply(split(seq_len(p), (seq_len(p) - 1) %/% 100), function(columns) {
    block <- v[, columns]
    along <- crossprod(probes, block)
    along[1, ] / sqrt(crossprod(d^2, block^2) - colSums(along[-1, ]^2))
  }))
}
beta <- ours(fit, v, calibration = "beta")
race("beta", beta, list(`blocked R` = blocked_scores), 2)

# R would otherwise look through both matrices for NA before each product.
options(matprod = "blas")
ones <- rep(1, n)
race(
  "beta, beside reading the matrix",
  beta,
  list(`BLAS dgemv` = function() crossprod(v, ones)),
  0.5,
  NULL
)

# Sign flips take one more product for each column of the null model.
draws <- matrix(rnorm(n * 999), n)
for (calibration in c("gaussian", "bootstrap", "signflip")) {
  race(
    paste("999 draws,", calibration),
    ours(fit, v, calibration = calibration, early_stop = FALSE),
    list(`BLAS dgemm` = function() crossprod(v, draws)[1]),
    1.5,
    NULL
  )
}

sparse <- Matrix::rsparsematrix(n, p, 0.01, rand.x = function(k) {
  1 + (runif(k) < 0.01)
})
dense <- as.matrix(sparse)
for (calibration in c("beta", "saddlepoint")) {
  race(
    paste("sparse, 1% nonzero,", calibration),
    ours(fit, sparse, calibration = calibration),
    list(`the dense call` = ours(fit, dense, calibration = calibration)),
    if (calibration == "beta") 10 else 2
  )
}

save_results("collinearity")
