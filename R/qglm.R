#' Fit a quasi-likelihood or generalised linear model
#'
#' `qglm()` fits \eqn{g(\mu) = X\beta + \mathrm{offset}} with
#' \eqn{\mathrm{Var}(y) = \phi V(\mu) / w}. Call it as you call [glm()].
#'
#' The fit needs no starting values, never clamps the linear predictor, and does
#' not depend on the units of the response or of a column. Rows of zero weight
#' count as absent. As in `glm()`, the later of two aliased columns gets `NA`.
#'
#' All the families and links of the stats package, and this package's own
#' variances such as [quasi_power()], run in compiled code on
#' `options(quasifit.threads)` threads. [quasi_family()], any other family, or a
#' stock one with a member replaced, runs through its own R functions. The
#' deviance is always the one that the variance implies, whatever the family's
#' `dev.resids` says.
#'
#' A model can have up to 10,000 columns. Factors are kept as codes, so their
#' levels add little to the cost of reading the data.
#'
#' @section Separation:
#' When some rows can be fitted exactly (a factor level whose counts are all
#' zero, or a predictor that splits successes from failures), no finite estimate
#' exists. `qglm()` proves this, gives a warning of class `quasifit_separation`
#' and returns the limit. A coefficient that diverges is `Inf` or `-Inf`, or
#' `NA` if the data do not fix its sign, and it has no standard error. The other
#' coefficients, the dispersion and the residual degrees of freedom come from
#' the remaining rows.
#'
#' `penalty = "jeffreys"` gives finite estimates instead. It adds
#' \eqn{\delta \log\det X'WX} to the quasi-likelihood; with the logit link and
#' `delta = 0.5` that is Firth's method. Unless the response is a count or a
#' proportion, the quasi-likelihood is first divided by the Pearson dispersion.
#' Where a finite predictor can leave the valid means, as with the identity
#' link, the penalty may grow without bound there, and the fit then fails.
#'
#' @section Boundaries:
#' A solution may lie on the edge of the valid means, as a log-binomial fit with
#' a fitted probability of 1 does. It is returned with a warning of class
#' `quasifit_boundary`.
#'
#' With \eqn{V = \mu^p} for \eqn{p \ge 2}, or Wedderburn's variance, a response
#' of 0 has an infinite deviance. Its integral then starts at half the smallest
#' positive distance of any response from the boundary. Differences of deviance
#' are exact, but the total is no measure of fit.
#'
#' @section Convergence:
#' The iteration stops when the last step is under `epsilon` times a typical
#' working residual, or is lost in rounding. A fit that does not converge is an
#' error of class `quasifit_not_converged`, whose `coefficients` element holds
#' the last iterate.
#'
#' With a few links, such as the inverse for a Gaussian response, the
#' quasi-likelihood can have several maxima. On up to 1,000 rows, or if the
#' iteration finds that it is not concave, the best of several starts is
#' returned, which is not always the highest maximum. A start that you give
#' leads to the maximum near it.
#'
#' @param formula A [formula]. The response may be numeric or logical; for
#'   proportions, also a factor (its first level is failure) or two columns of
#'   successes and failures.
#' @param family A [family] object, a function that returns one, or its name.
#' @param data A data frame, list or environment, or [data_parts()].
#' @param weights Numeric prior weights, not negative. For a proportion they are
#'   the numbers of trials.
#' @param subset Logical or integer: the rows to use.
#' @param na.action A function that deals with missing values, or its name.
#' @param start,etastart,mustart Optional numeric starting values, for the
#'   coefficients, the linear predictor or the means. If they fail, the fit
#'   starts afresh.
#' @param offset Numeric: a known part of the linear predictor.
#' @param control A list of `epsilon` (`1e-10`), `maxit` (100) and `trace`
#'   (`FALSE`), or some of them. The value of [glm.control()] will do.
#' @param contrasts A named list, as for [model.matrix()].
#' @param vcov String: the covariance that all standard errors, intervals and
#'   tests use. One of `"model"`, `"HC0"` to `"HC3"`, `"CR0"`, `"CR2"` and
#'   `"CR3"`; see [vcov.qglm()]. With a `cluster` the default is `"CR2"`.
#' @param cluster A variable that says which rows are dependent, looked up in
#'   `data` as `weights` is; or a formula that names one.
#' @param penalty String: `"none"` or `"jeffreys"`.
#' @param delta Number in (0, 1]: the power of the penalty.
#' @param ... Settings for `control`, if that is not given.
#' @param model,x,y Logical: whether to keep the model frame, the model matrix
#'   and the response in the fit.
#' @param singular.ok Logical: whether aliased columns are allowed.
#' @param method String: `"model.frame"` returns the model frame and fits
#'   nothing. `glm.fit` and `qglm_fit`, or their names, both mean the usual fit.
#' @return An object of class `c("qglm", "glm", "lm")`, with the elements of a
#'   [glm()] fit. It keeps `data` only if the formula's environment cannot find
#'   them. The elements `qr`, `R` and `effects` are computed when `$` asks for
#'   them.
#' @references Wedderburn, R. W. M. (1974). Quasi-likelihood functions,
#'   generalized linear models, and the Gauss-Newton method. *Biometrika* 61,
#'   439-447.
#'
#'   Kosmidis, I. and Firth, D. (2021). Jeffreys-prior penalty, finiteness and
#'   shrinkage in binomial-response generalized linear models. *Biometrika* 108,
#'   71-82.
#' @seealso [qglm_fit()] for a matrix, [summary.qglm()], [predict.qglm()],
#'   [anova.qglm()], [confint.qglm()], [check_variance()], [qglm_packages].
#' @examples
#' fit <- qglm(breaks ~ wool * tension, quasipoisson, warpbreaks)
#' summary(fit)
#'
#' # No car with three gears has a manual transmission, and all with five do.
#' qglm(am ~ factor(gear), binomial, mtcars, penalty = "jeffreys")
#' @export
qglm <- function(
  formula,
  family = gaussian,
  data,
  weights,
  subset,
  na.action,
  start = NULL,
  etastart,
  mustart,
  offset,
  control = list(...),
  contrasts = NULL,
  vcov = "model",
  cluster = NULL,
  penalty = c("none", "jeffreys"),
  delta = 0.5,
  ...,
  model = TRUE,
  x = FALSE,
  y = TRUE,
  singular.ok = TRUE,
  method = "qglm_fit"
) {
  call <- match.call()
  if (missing(formula)) {
    abort("bad_argument", "`formula` is missing.")
  }
  if (!missing(control)) {
    check_no_settings(...)
  }
  engine <- family_engine(as_family(family, parent.frame()))
  settings <- penalise(fit_settings(control), penalty, delta)
  given <- read_qglm_call(call, parent.frame())
  if (!missing(method) && wants_frame(method)) {
    return(build_frame(given))
  }
  clustered <- !is.null(given$call[["cluster"]])
  type <- if (!missing(vcov)) {
    check_covariance_type(vcov, "vcov", clustered)
  } else if (clustered) {
    "CR2"
  } else {
    vcov
  }
  fit_rows <- function(source, terms) {
    intercept <- attr(terms, "intercept") == 1L
    fit <- fit_estimating(source, engine, settings, start, intercept)
    announce_fit(fit, check_flag(singular.ok, "singular.ok"))
    if (type != "model") {
      fit$covariance <- chosen_covariance(fit, source, engine$family, type)
    }
    c(
      fit,
      list(
        call = call,
        formula = formula,
        terms = terms,
        control = as_control(settings),
        method = "qglm_fit",
        contrasts = source$contrasts,
        xlevels = source$xlevels,
        assign = source$assign
      )
    )
  }
  fit <- if (inherits(given$data, "data_parts")) {
    fit_in_parts(given, engine, fit_rows)
  } else {
    fit_in_memory(given, engine, fit_rows, list(model = model, x = x, y = y))
  }
  fit$data <- unreachable_data(given, parent.frame())
  fit$looked_up <- looked_up_arguments(given, call)
  class(fit) <- c("qglm", "glm", "lm")
  fit
}

# A call to glm() may name its fitter, and either one means this fit.
wants_frame <- function(method) {
  if (identical(method, stats::glm.fit) || identical(method, qglm_fit)) {
    return(FALSE)
  }
  choices <- c("qglm_fit", "glm.fit", "model.frame")
  check_choice(method, "method", choices) == "model.frame"
}

#' @param given The value of `read_call()`.
#' @param fit_rows Function of a source and its terms.
#' @param keep List of the flags `model`, `x` and `y`.
#' @noRd
fit_in_memory <- function(given, engine, fit_rows, keep) {
  frame <- build_frame(given)
  terms <- attr(frame, "terms")
  chunk <- with_cluster(frame_chunk(frame, engine, given$contrasts), frame)
  fit <- c(
    name_fit_rows(fit_rows(chunk, terms), chunk$row_names),
    list(
      offset = chunk$offset,
      na.action = attr(frame, "na.action"),
      model = if (check_flag(keep$model, "model")) frame
    )
  )
  if (check_flag(keep$x, "x")) {
    fit$x <- model.matrix(terms, frame, chunk$contrasts)
  }
  if (!check_flag(keep$y, "y")) {
    fit["y"] <- list(NULL)
  }
  fit
}

# A cluster's connections cannot be saved, so then the call finds the parts.
fit_in_parts <- function(given, engine, fit_rows) {
  with_parts_source(given, engine, function(source) {
    c(
      fit_rows(source, source$terms),
      list(
        parts = if (is.null(given$data$cluster)) given$data else TRUE,
        omitted = source$omitted
      )
    )
  })
}

penalise <- function(settings, penalty, delta) {
  if (check_choice(penalty, "penalty", c("none", "jeffreys")) == "jeffreys") {
    settings$delta <- check_number(delta, "delta", 0, 1, open = c(TRUE, FALSE))
  }
  settings
}
