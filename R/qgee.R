#' Fit generalised estimating equations
#'
#' `qgee()` fits the marginal model \eqn{g(\mu) = X\beta + \mathrm{offset}} to
#' rows that are correlated within clusters. Call it as you call [glm()], and
#' name the clusters in `id`. Rows may come in any order, and results follow
#' that order. Rows of zero weight count as absent.
#'
#' @section Methods:
#' With \eqn{D_i = \partial\mu_i/\partial\beta} and \eqn{V_i} the working
#' covariance of cluster \eqn{i}, let \eqn{U = \sum D_i'V_i^{-1}(y_i - \mu_i)}
#' and \eqn{\Sigma_0 = \sum D_i'V_i^{-1}D_i}.
#'
#' * `"gee"` solves \eqn{U = 0}, for any family that [qglm()] takes. If the data
#'   are separated, it stops with an error of class `quasifit_separation` that
#'   names the columns. A variance's unknown parameter, as in [quasi_power()],
#'   is estimated under independence and then held.
#' * `"pgee"` solves \eqn{U + \delta \nabla\log\det\Sigma_0 = 0}. Its estimates
#'   stay finite under separation.
#' * `"opgee"` takes one scoring step of those equations, from their solution
#'   under independence.
#' * `"hpgee"` takes one step of the ordinary equations from the same start.
#'
#' The last three need a binomial family with the logit, probit, cloglog or
#' cauchit link. With the last two links the penalised equations can have
#' several roots; the fit is the one reached from the solution under
#' independence.
#'
#' @section Working correlation:
#' Correlations are least-squares fits to the products of standardised Pearson
#' residuals, as in geepack. `"toeplitz"` has one for each lag, and
#' `"m-dependent"` one for each lag up to `max_lag`. An estimate that gives no
#' positive definite matrix is held well inside the valid range, with a warning
#' of class `quasifit_association_held`.
#'
#' Numeric waves give real lags, in units of the smallest gap between waves. If
#' the waves lie on no such grid, the unit is the mean gap within clusters, and
#' an AR(1) correlation cannot be negative. The levels of a factor are one unit
#' apart, even those that no row has. Without `waves`, a structure that depends
#' on order takes it from the rows, which is allowed only if all clusters have
#' the same size.
#'
#' @section Working odds ratios:
#' For a response of 0s and 1s, each pair of waves gets the odds ratio of its 2
#' by 2 table, with `zeta` added to the cells. `"exchangeable"` uses their
#' geometric mean; without `waves` it pools all pairs into one table, so the
#' order of rows does not matter. The odds ratios then stay fixed. If they give
#' some cluster a correlation matrix with an eigenvalue under 0.1, their
#' logarithms are multiplied by 0.9, 0.8 and so on until they do not, and the
#' summary gives the factor. The same is done if no root is found. Exchangeable
#' odds ratios of 1 or more need no such check.
#'
#' @section Size:
#' Independence, and exchangeable and AR(1) correlation, take time in proportion
#' to the rows, whatever the size of a cluster. The other structures, and odds
#' ratios, accept clusters of up to 1000 rows; those with a value for each pair
#' of waves accept up to 1000 distinct waves.
#'
#' @inheritParams qglm
#' @param data A data frame, list or environment; or [data_parts()], with each
#'   cluster inside one part.
#' @param weights Numeric prior weights, not negative. As in [glm()], they
#'   divide the variance.
#' @param start Optional numeric coefficients, from which the fit under
#'   independence starts.
#' @param id An atomic vector, usually a column of `data`. Rows with the same
#'   value form a cluster.
#' @param waves Numbers, dates or a factor, usually a column of `data`: the
#'   occasion of each row. No cluster may have one twice.
#' @param corstr String: `"independence"`, `"exchangeable"`, `"ar1"`,
#'   `"m-dependent"`, `"toeplitz"`, `"unstructured"` or `"fixed"`. Odds ratios
#'   allow the first two and the last two.
#' @param association String: `"correlation"` or `"odds_ratio"`. The default is
#'   the first for `method = "gee"`, and otherwise the second.
#' @param method String: `"gee"`, `"pgee"`, `"opgee"` or `"hpgee"`.
#' @param zeta Positive number: what is added to each cell of a table.
#' @param vcov String: the covariance that all methods use, one of the types in
#'   [vcov.qgee()]. The default is `"CR2"` for `method = "gee"`, and otherwise
#'   `"CR2P"`.
#' @param max_lag Whole number: the largest lag with a correlation, for
#'   `corstr = "m-dependent"`.
#' @param working Matrix of correlations or odds ratios for `corstr = "fixed"`,
#'   with a row and a column for each wave, in order or named.
#' @return An object of class `"qgee"`. It has `coefficients`, `fitted.values`,
#'   `linear.predictors`, `residuals`, `y`, `prior.weights`, `family`, `terms`,
#'   `model` and `call` as a [glm()] fit does, and the `id` of each row.
#' @references Liang, K.-Y. and Zeger, S. L. (1986). Longitudinal data analysis
#'   using generalized linear models. *Biometrika* 73, 13-22.
#'
#'   Touloumis, A. (2026). Jeffreys-type penalized GEE for correlated binary
#'   data with an odds-ratio parameterization.
#' @seealso [summary.qgee()], [vcov.qgee()], [anova.qgee()], [predict.qgee()],
#'   [working_association()], [qic()] and `vignette("gee", "quasifit")`.
#' @examples
#' fit <- qgee(weight ~ Time * Diet, gaussian, ChickWeight,
#'   id = Chick, waves = Time, corstr = "ar1"
#' )
#' summary(fit)
#'
#' # In centre 2, every woman on active treatment did well at every visit.
#' qgee(outcome ~ baseline + treat * sex, binomial, respiratory_trial,
#'   subset = centre == 2, id = id, waves = visit, corstr = "exchangeable",
#'   method = "pgee"
#' )
#' @export
qgee <- function(
  formula,
  family = gaussian,
  data,
  weights,
  subset,
  na.action,
  start = NULL,
  offset,
  control = list(...),
  contrasts = NULL,
  id,
  waves = NULL,
  corstr = "independence",
  association = NULL,
  method = c("gee", "pgee", "opgee", "hpgee"),
  delta = 0.5,
  zeta = 0.5,
  vcov = NULL,
  ...,
  max_lag = 1,
  working = NULL
) {
  call <- match.call()
  if (missing(formula)) {
    abort("bad_argument", "`formula` is missing.")
  }
  if (!missing(control)) {
    check_no_dots(...)
  }
  engine <- family_engine(as_family(family, parent.frame()))
  spec <- gee_specification(
    engine,
    list(
      corstr = corstr,
      association = association,
      method = method,
      delta = delta,
      zeta = zeta,
      vcov = vcov,
      max_lag = max_lag,
      working = working,
      control = control
    )
  )
  model <- read_call(call, parent.frame(), gee_variables)
  fit <- with_gee_source(model, engine, spec, function(source) {
    c(fit_gee(source, engine, spec, start), describe_gee_source(source))
  })
  if (inherits(model$data, "data_parts")) {
    fit$parts <- if (is.null(model$data$cluster)) model$data else TRUE
  }
  fit[c("call", "formula")] <- list(call, model$formula)
  if (fit$held) {
    warn("association_held", association_notes(fit))
  }
  structure(fit, class = "qgee")
}

gee_variables <- c("weights", "offset", "id", "waves")

#' Check the arguments that say what to fit
#'
#' @param given List of the arguments of `qgee()` from `corstr` on, and
#'   `control`.
#' @return That list with defaults filled in, and with the flag `odds_ratio`.
#' @noRd
gee_specification <- function(engine, given) {
  spec <- given
  spec$method <- check_choice(
    given$method,
    "method",
    c("gee", "pgee", "opgee", "hpgee")
  )
  penalised <- spec$method != "gee"
  spec$corstr <- check_choice(
    given$corstr,
    "corstr",
    c("independence", "exchangeable", "ar1", tabled_structures)
  )
  spec$association <- check_choice(
    given$association %||% if (penalised) "odds_ratio" else "correlation",
    "association",
    c("correlation", "odds_ratio")
  )
  spec$odds_ratio <- spec$association == "odds_ratio"
  check_number(given$delta, "delta", 0, 1, open = c(TRUE, FALSE))
  check_number(given$zeta, "zeta", 0, open = TRUE)
  check_number(given$max_lag, "max_lag", 1, whole = TRUE)
  fit_settings(given$control)
  check_gee_family(engine, spec)
  spec$may_switch <- !penalised && is.null(given$vcov)
  spec$vcov <- check_gee_covariance(
    given$vcov %||% if (penalised) "CR2P" else "CR2",
    "vcov",
    engine
  )
  if (spec$corstr == "fixed") {
    spec$working <- check_working(given$working, spec$odds_ratio)
  } else if (!is.null(given$working)) {
    abort("bad_argument", "`working` is only for corstr = \"fixed\".")
  }
  spec
}

check_gee_family <- function(engine, spec) {
  links <- c("logit", "probit", "cloglog", "cauchit")
  if (
    spec$method != "gee" &&
      !(is_binomial(engine) && engine$family$link %in% links)
  ) {
    abort(
      "bad_family", "method = \"", spec$method,
      "\" needs a binomial family with one of the links ", enumerate(links), "."
    )
  }
  if (spec$odds_ratio && !is_binomial(engine)) {
    abort("bad_family", "Odds ratios need a binomial family.")
  }
  if (spec$odds_ratio && spec$corstr %in% ordered_structures) {
    abort(
      "bad_argument", "corstr = \"", spec$corstr,
      "\" needs association = \"correlation\"."
    )
  }
}
