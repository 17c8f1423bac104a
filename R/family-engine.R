# An engine is a family as the core runs it. A link or variance is native only
# if its functions are the known ones: users replace a member of a stock family
# and leave its name alone.

engines <- new.env(parent = emptyenv())

#' @param family A family object, a function that returns one, or its name.
#' @param env Environment in which to look a name up.
#' @noRd
as_family <- function(family, env) {
  if (is.character(family) && length(family) == 1L && !is.na(family)) {
    family <- get0(family, env, mode = "function") %||%
      get0(family, topenv(), mode = "function") %||%
      family
  }
  if (is.function(family)) {
    family <- rethrow(family(), "bad_argument", "`family` cannot be built")
  }
  family
}

#' @param family A family object.
#' @return A list of `link` and `variance`, and of what follows from them.
#' @noRd
family_engine <- function(family) {
  # Simulations fit one family by the million. The functions that native
  # families are made of never read their environments, save a power link's.
  last <- engines$last
  if (
    !is.null(last) && identical(family, last$family, ignore.environment = TRUE)
  ) {
    return(last)
  }
  check_family(family)
  engine <- new_engine(family)
  if (
    engine$batch_rows == 0L &&
      family$link %in% names(stock_links) &&
      engine$likelihood != "own" &&
      !engine$own_initialize
  ) {
    engines$last <- engine
  }
  engine
}

check_family <- function(family) {
  members <- c("linkfun", "linkinv", "mu.eta", "variance")
  if (
    !is.list(family) ||
      !is.character(family[["family"]]) ||
      !all(vapply(unclass(family)[members], is.function, NA))
  ) {
    abort(
      "bad_argument", "`family` must be a family such as quasipoisson(), not ",
      describe(family), ".",
      if (is.data.frame(family)) " Give the data by name, as `data =`."
    )
  }
  # Their members take other arguments, and their parameters are placeholders.
  if (inherits(family, "extended.family")) {
    abort(
      "bad_argument", "`family` is one of mgcv's extended families, which ",
      "only mgcv can fit. quasi_negbin() and quasi_power() estimate a ",
      "variance's parameter."
    )
  }
}

new_engine <- function(family) {
  stock <- stock_family(family)
  variance <- attr(family$variance, "native") %||% stock$native
  if (!is.null(variance)) {
    variance$support <- native_support(variance)
  } else {
    variance <- host_variance(family)
  }
  variance$bounds <- support_bounds[[variance$support]]
  refuses_zero <- family$family %in% c("Gamma", "inverse.gaussian")
  if (refuses_zero && identical(family$initialize, stock$initialize)) {
    variance$bounds[1L] <- .Machine$double.xmin
  }
  link <- native_link(family) %||% host_link(family)
  list(
    family = family,
    link = link,
    variance = variance,
    canonical = is_canonical(link, variance),
    several_maxima = has_several_maxima(link, variance),
    batch_rows = max(0L, link$batch_rows, variance$batch_rows),
    edges = finite_edges(family, variance$support),
    own_initialize = !is_known_initialize(family$initialize),
    likelihood = likelihood_name(family, stock),
    dispersion = fixed_dispersion(family),
    constant = c(0, 0),
    margin = 1
  )
}

support_bounds <- list(
  real = c(-Inf, Inf),
  positive = c(0, Inf),
  unit = c(0, 1)
)

native_support <- function(variance) {
  if (variance$name %in% c("binomial", "wedderburn")) {
    return("unit")
  }
  if (variance$name == "power" && identical(variance$parameter, 0)) {
    "real"
  } else {
    "positive"
  }
}

is_canonical <- function(link, variance) {
  if (identical(variance$name, "binomial")) {
    return(identical(link$name, "logit"))
  }
  isTRUE(beyond_canonical(link, variance) == 0)
}

# A power variance has a concave quasi-likelihood for every response only with
# the canonical link, the next power up, or one between.
has_several_maxima <- function(link, variance) {
  isTRUE(abs(beyond_canonical(link, variance) - 0.5) > 0.5)
}

# The link's exponent less the canonical one; empty unless both are powers.
beyond_canonical <- function(link, variance) {
  exponent <- if (identical(link$name, "log")) 0 else link$exponent
  if (identical(variance$name, "power")) exponent - (1 - variance$parameter)
}

# The ends of the support that a finite predictor reaches.
finite_edges <- function(family, support) {
  Filter(
    function(end) {
      is.finite(end) && all(is.finite(probe(family$linkfun, end)))
    },
    support_bounds[[support]]
  )
}

# We check and recode the response ourselves in place of these.
is_known_initialize <- function(initialize) {
  known <- c(lapply(stock_families(), `[[`, "initialize"), quasi_initializers)
  is.null(initialize) || any(vapply(known, identical, NA, initialize))
}

likelihood_name <- function(family, stock) {
  if (!is.function(family$aic) || identical(body(family$aic), NA)) {
    return("none")
  }
  if (!is.null(stock) && same_members(family, stock, "aic")) {
    stock$family
  } else {
    "own"
  }
}

# NA if it is to be estimated. The rule is summary.glm()'s.
fixed_dispersion <- function(family) {
  if (is.numeric(family[["dispersion"]]) && !is.na(family[["dispersion"]])) {
    return(family[["dispersion"]])
  }
  if (family$family[1L] %in% c("binomial", "poisson")) 1 else NA_real_
}

#' Give an engine what it needs to know of the response
#'
#' @param survey A chunk's survey of its response.
#' @return The engine, with a `constant` mean and predictor that are valid, the
#'   `margin` at which infinite deviances start, and only those `edges` that a
#'   response lies on.
#' @noRd
situate_engine <- function(engine, survey) {
  if (survey$rows == 0) {
    abort_no_rows()
  }
  bounds <- engine$variance$bounds

  engine$margin <- boundary_margin(survey, engine$variance$support)
  average <- survey$weighted_sum / survey$weight
  for (mu in c(average, abs(average), survey$highest / 2, 0.5, 1)) {
    eta <- if (mu > bounds[1L] && mu < bounds[2L]) {
      constant_predictor(engine, mu)
    }
    if (!is.null(eta)) break
  }
  engine$constant <- c(mu, eta %||% NA)
  if (length(engine$edges) > 0L) {
    engine$edges <- intersect(engine$edges, c(survey$lowest, survey$highest))
  }
  engine
}

# NULL if the link has no predictor for that mean.
constant_predictor <- function(engine, mu) {
  linkfun <- .subset2(engine$family, "linkfun")
  # These need no guard against the link's errors, which is slow.
  if (
    mu > 0 && engine$batch_rows == 0L && (mu < 1 || engine$link$name == "log")
  ) {
    return(linkfun(mu))
  }
  eta <- mean(probe(linkfun, mu))
  if (is.finite(eta) && (mu > 0 || abs(engine$link$exponent %||% 1) == 1)) eta
}

#' The mean and its slope at any predictors, without `glm()`'s clamps
#'
#' @param eta Doubles, which may be missing or infinite.
#' @noRd
link_values <- function(engine, eta) {
  odd <- if (!is.finite(sum(eta))) which(!is.finite(eta))
  finite <- if (length(odd) > 0L) {
    replace(eta, odd, engine$constant[2L])
  } else {
    eta
  }
  values <- if (is.null(engine$link$callback)) {
    core_family_values(engine, finite, NULL)
  } else {
    list(
      mu = engine$family$linkinv(finite),
      slope = engine$family$mu.eta(finite)
    )
  }
  if (length(odd) > 0L) {
    limits <- engine$link$limits
    ends <- ifelse(is.na(limits), c(-Inf, Inf), limits)
    values$mu[odd] <- ends[1L + (eta[odd] > 0)]
    values$slope[odd] <- ifelse(is.na(eta[odd]), NA, 0)
  }
  values[c("mu", "slope")]
}

fit_engine <- function(fit) {
  situate_engine(family_engine(fit$family), fit$survey)
}

is_poisson <- function(engine) {
  identical(engine$variance$name, "power") && engine$variance$parameter == 1
}

is_binomial <- function(engine) identical(engine$variance$name, "binomial")
