# Recognises the links and variances of the stats package by their functions.

# `limits` are the means as eta goes to -Inf and Inf, where they are finite.
stock_links <- list(
  logit = list(name = "logit", limits = c(0, 1)),
  probit = list(name = "probit", limits = c(0, 1)),
  cauchit = list(name = "cauchit", limits = c(0, 1)),
  cloglog = list(name = "cloglog", limits = c(0, 1)),
  log = list(name = "log", limits = c(0, NA)),
  identity = list(name = "power", exponent = 1, limits = c(NA, NA)),
  sqrt = list(name = "power", exponent = 0.5, limits = c(NA, NA)),
  inverse = list(name = "power", exponent = -1, limits = c(NA, 0)),
  `1/mu^2` = list(name = "power", exponent = -2, limits = c(NA, 0))
)

same_members <- function(a, b, members) {
  identical(unclass(a)[members], unclass(b)[members], ignore.environment = TRUE)
}

native_link <- function(family) {
  members <- c("linkinv", "mu.eta", "valideta")
  name <- as.character(family$link)[1L]
  known <- name %in% names(stock_links)
  if (known && same_members(family, make.link(name), members)) {
    return(stock_links[[name]])
  }
  home <- environment(family$linkinv)
  if (
    same_members(family, power(0.5), members) &&
      identical(home, environment(family$mu.eta))
  ) {
    list(name = "power", exponent = get("lambda", home), limits = c(NA, NA))
  }
}

# Built at first use, since they must be those of the R that is running.
stock_families <- function() {
  if (is.null(engines$stock)) {
    with_variance <- function(name, parameter, ...) {
      lapply(
        list(...),
        c,
        list(native = list(name = name, parameter = parameter))
      )
    }
    engines$stock <- c(
      with_variance(
        "binomial",
        NA,
        binomial(),
        quasibinomial(),
        quasi(variance = "mu(1-mu)")
      ),
      with_variance(
        "power",
        1,
        poisson(),
        quasipoisson(),
        quasi(variance = "mu")
      ),
      with_variance("power", 0, gaussian(), quasi()),
      with_variance("power", 2, Gamma(), quasi(variance = "mu^2")),
      with_variance("power", 3, inverse.gaussian(), quasi(variance = "mu^3"))
    )
  }
  engines$stock
}

# The stock family with the same variance; for choice, with the same name too.
stock_family <- function(family) {
  matches <- Filter(
    function(stock) {
      same_members(family, stock, c("variance", "validmu"))
    },
    stock_families()
  )
  Find(function(stock) stock$family == family$family[1L], matches) %||%
    Find(is.list, matches)
}
