#' Variance functions for quasi-likelihood
#'
#' Families for [qglm()] and [qgee()] that are defined by their variance alone.
#' They work in [glm()] too.
#'
#' * `quasi_power()`: \eqn{\mu^p}, for skewed amounts, with or without zeros.
#' * `quasi_negbin()`: \eqn{\mu + \mu^2/k}, for counts whose overdispersion
#'   grows with the mean.
#' * `quasi_wedderburn()`: \eqn{\mu^2 (1-\mu)^2}, for continuous proportions.
#' * `quasi_family()`: any positive function.
#'
#' The variance of a response is that function times the dispersion, over the
#' prior weight.
#'
#' `quasi_family()` keeps the mean above 0 if the variance is zero at 0, and
#' also below 1 if it is zero at 1. Its deviance is found by numerical
#' integration.
#'
#' @param p Number, at least 0: the power.
#' @param k Positive number: the negative binomial's size.
#' @param link The link: a name that [make.link()] knows, or a `"link-glm"`
#'   object such as [power()] returns.
#' @param variance A vectorised function of the mean.
#' @return A [family] object.
#' @references Wedderburn, R. W. M. (1974). Quasi-likelihood functions,
#'   generalized linear models, and the Gauss-Newton method. *Biometrika* 61,
#'   439-447.
#' @examples
#' qglm(breaks ~ wool + tension, quasi_power(1.5), warpbreaks)
#' own <- quasi_family(function(mu) mu + mu^1.5)
#' qglm(breaks ~ wool + tension, own, warpbreaks)
#' @export
quasi_power <- function(p, link = "log") {
  check_number(p, "p", 0)
  native_family("quasi_power", link, function(mu) mu^p, "power", as.double(p))
}

#' @rdname quasi_power
#' @export
quasi_negbin <- function(k, link = "log") {
  check_number(k, "k", 0, open = TRUE)
  native_family(
    "quasi_negbin",
    link,
    function(mu) mu + mu^2 / k,
    "negbin",
    as.double(k)
  )
}

#' @rdname quasi_power
#' @export
quasi_wedderburn <- function(link = "logit") {
  native_family(
    "quasi_wedderburn",
    link,
    function(mu) (mu * (1 - mu))^2,
    "wedderburn"
  )
}

#' @rdname quasi_power
#' @export
quasi_family <- function(variance, link = "log") {
  if (!is.function(variance)) {
    abort(
      "bad_argument",
      "`variance` must be a function of the mean, not ",
      describe(variance),
      "."
    )
  }
  support <- probe_support(list(variance = variance))
  new_family("quasi_family", link, variance, support, function(y, mu, margin) {
    integrate_deviance(y, mu, function(t, k) variance(t), support, margin)
  })
}

# The variance function itself carries the mark that makes it native, so a
# replacement does not inherit it.
native_family <- function(family, link, variance, name, parameter = NA_real_) {
  native <- list(name = name, parameter = parameter)
  attr(variance, "native") <- native
  new_family(
    family,
    link,
    variance,
    native_support(native),
    function(y, mu, margin) {
      engine <- list(
        link = stock_links$identity,
        variance = native,
        margin = margin,
        canonical = FALSE,
        batch_rows = 0L
      )
      core_family_values(engine, mu, y)$deviance
    }
  )
}

new_family <- function(family, link, variance, support, unit_deviance) {
  if (!inherits(link, "link-glm")) {
    link <- make.link(check_choice(link, "link", names(stock_links)))
  }
  bounds <- support_bounds[[support]]
  structure(
    list(
      family = family,
      link = link$name,
      linkfun = link$linkfun,
      linkinv = link$linkinv,
      variance = variance,
      dev.resids = function(y, mu, wt) {
        y <- as.double(y)
        margin <- boundary_margin(core_survey_response(y, NULL), support)
        wt * unit_deviance(y, rep_len(as.double(mu), length(y)), margin)
      },
      aic = function(y, n, mu, wt, dev) NA,
      mu.eta = link$mu.eta,
      initialize = quasi_initializers[[support]],
      validmu = function(mu) isTRUE(all(mu > bounds[1L] & mu < bounds[2L])),
      valideta = link$valideta,
      dispersion = NA_real_
    ),
    class = "family"
  )
}

# For glm(), which needs starting means inside the support.
quasi_initializers <- list(
  real = expression({
    n <- rep(1, nobs)
    mustart <- (y + mean(y)) / 2
  }),
  positive = expression({
    if (any(y < 0)) {
      stop("the response must not be negative")
    }
    n <- rep(1, nobs)
    mustart <- (y + mean(y)) / 2
  }),
  unit = expression({
    eval(stats::quasibinomial()$initialize)
    mustart <- (y + mean(y)) / 2
  })
)
