#' Variance functions for quasi-likelihood
#'
#' Families for [qglm()] and [qgee()] that are defined by their variance alone.
#' They work in [glm()] too.
#'
#' * `quasi_power()`: \eqn{\mu^p}, for skewed amounts, with or without zeros.
#' * `quasi_negbin()`: \eqn{\mu + \mu^2/k}, for counts whose overdispersion
#'   grows with the mean.
#' * `quasi_wedderburn()`: \eqn{\mu^2 (1-\mu)^2}, for continuous proportions.
#' * `quasi_williams()`: \eqn{\mu (1-\mu) \{1 + (m-1) \rho\}}, for successes in
#'   \eqn{m} trials that have a correlation \eqn{\rho}. The fit's prior weights
#'   are the numbers of trials divided by \eqn{1 + (m-1) \rho}.
#' * `quasi_family()`: any positive function.
#'
#' The variance of a response is that function times the dispersion, over the
#' prior weight.
#'
#' [qglm()] and [qgee()] estimate a parameter that is `NULL`: see
#' [variance_parameter()]. `glm()` needs it to be given.
#'
#' `quasi_family()` keeps the mean above 0 if the variance is zero at 0, and
#' also below 1 if it is zero at 1. Its deviance is found by numerical
#' integration.
#'
#' @param p Number, at least 0: the power. Or `NULL`.
#' @param k Positive number: the negative binomial's size; `Inf` gives the
#'   Poisson variance. Or `NULL`.
#' @param rho Number in \[0, 1): the correlation between trials. Or `NULL`.
#' @param link The link: a name that [make.link()] knows, or a `"link-glm"`
#'   object such as [power()] returns.
#' @param variance A vectorised function of the mean.
#' @return A [family] object.
#' @references Wedderburn, R. W. M. (1974). Quasi-likelihood functions,
#'   generalized linear models, and the Gauss-Newton method. *Biometrika* 61,
#'   439-447.
#'
#'   Williams, D. A. (1982). Extra-binomial variation in logistic linear models.
#'   *Applied Statistics* 31, 144-148.
#' @examples
#' qglm(cbind(germinated, n - germinated) ~ extract,
#'   family = quasi_williams(), data = germination
#' )
#' qglm(breaks ~ wool + tension, quasi_power(1.5), warpbreaks)
#' own <- quasi_family(function(mu) mu + mu^1.5)
#' qglm(breaks ~ wool + tension, own, warpbreaks)
#' @export
quasi_power <- function(p = NULL, link = "log") {
  p <- if (is.null(p)) NA_real_ else as.double(check_number(p, "p", 0))
  family <- native_family("quasi_power", link, function(mu) mu^p, "power", p)
  with_parameter(family, c(p = unname(p)))
}

#' @rdname quasi_power
#' @export
quasi_negbin <- function(k = NULL, link = "log") {
  poisson <- is.numeric(k) && isTRUE(k == Inf)
  if (!is.null(k) && !poisson) {
    check_number(k, "k", 0, open = TRUE)
  }
  k <- as.double(k %||% NA)
  family <- native_family(
    "quasi_negbin",
    link,
    function(mu) mu + mu^2 / k,
    if (poisson) "power" else "negbin",
    if (poisson) 1 else k
  )
  with_parameter(family, c(k = k))
}

#' @rdname quasi_power
#' @export
quasi_williams <- function(rho = NULL, link = "logit") {
  variance <- function(mu) mu * (1 - mu)
  family <- native_family("quasi_williams", link, variance, "binomial")
  if (!is.null(rho)) {
    check_number(rho, "rho", 0, 1, open = c(FALSE, TRUE))
    family$initialize <- as.expression(bquote({
      .(quasi_initializers$unit[[1L]])
      if (all(n == 1)) {
        n <- weights
      }
      weights <- weights / (1 + (n - 1) * .(rho))
    }))
  }
  with_parameter(family, c(rho = as.double(rho %||% NA)))
}

# An NA parameter is to be estimated, and until then the variance is unknown.
with_parameter <- function(family, parameter) {
  family$parameter <- parameter
  if (is.na(parameter)) {
    refuse <- function(mu) {
      abort(
        "bad_family", "Only qglm() and qgee() estimate `", names(parameter),
        "`. Give ", family$family, "() a value for it."
      )
    }
    family$variance <- `attributes<-`(
      refuse,
      attributes(family$variance)["native"]
    )
  }
  family
}

family_parameter <- function(family) {
  if (family$family[1L] %in% names(parameter_searches)) family[["parameter"]]
}

family_link <- function(family) {
  members <- c("linkfun", "linkinv", "mu.eta", "valideta")
  structure(c(unclass(family)[members], name = family$link), class = "link-glm")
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
      "bad_argument", "`variance` must be a function of the mean, not ",
      describe(variance), "."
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

same_parameter <- function(a, b) {
  identical(family_parameter(a), family_parameter(b))
}

set_parameter <- function(family, value) {
  parameter_searches[[family$family]]$family(unname(value), family_link(family))
}
