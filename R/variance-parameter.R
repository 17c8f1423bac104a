#' The parameter of a fit's variance function
#'
#' The power of [quasi_power()], the size of [quasi_negbin()] or the correlation
#' of [quasi_williams()], whether given or estimated.
#'
#' The power and the size solve
#' \eqn{\sum \{r^2/\phi - (1-h)\} \, \partial \log V / \partial \theta = 0},
#' where \eqn{r} is the Pearson residual and \eqn{h} the leverage. Unlike the
#' maximum of [extended_ql()], this copes with zeros, and the power does not
#' depend on the units of the response.
#'
#' The dispersion \eqn{\phi} is estimated too, so both parameters describe only
#' how the variance changes with the mean, and are vague if the means span a
#' narrow range. In particular `k` is not the `theta` of `MASS::glm.nb()`, which
#' fixes \eqn{\phi = 1}. It is `Inf` if the variance grows no faster than the
#' mean. If all the means are equal, `k` is set so that \eqn{\phi = 1}, and the
#' power cannot be estimated. The power is sought between 0 and 6.
#'
#' Williams's correlation is set so that \eqn{\phi = 1}, or to 0 if the data are
#' underdispersed.
#'
#' Standard errors and tests treat the estimate as known.
#'
#' @param fit A [qglm()] or [qgee()] fit.
#' @return A named number, or `NULL` if the variance has no parameter.
#' @examples
#' variance_parameter(qglm(dist ~ log(speed), quasi_power(), cars))
#' @export
variance_parameter <- function(fit) {
  family_parameter(check_fit(fit)$family)
}

# As fit_source(), first estimating the variance's parameter if it is not given.
fit_estimating <- function(
  source,
  engine,
  settings,
  start = NULL,
  intercept = TRUE
) {
  if (!anyNA(.subset2(engine$family, "parameter"))) {
    return(fit_source(source, engine, settings, start, intercept))
  }
  if (!is.null(start)) {
    start <- check_start(start, column_count(source))
  }
  found <- estimate_parameter(
    list(source = source, engine = engine, settings = settings),
    start
  )
  source <- reweigh(source, engine$family, found$family)
  fit <- fit_source(
    source,
    family_engine(found$family),
    settings,
    found$start,
    intercept
  )
  c(fit, list(estimated_parameter = TRUE))
}

#' Solve for a variance's parameter, refitting at each trial value
#'
#' @param problem List of a `source`, an `engine` and `settings`.
#' @return A list of the `family` with its estimate, and coefficients to `start`
#'   from.
#' @noRd
estimate_parameter <- function(problem, start = NULL) {
  family <- problem$engine$family
  search <- parameter_searches[[family$family]]
  survey <- problem$source$survey
  typical <- if (isTRUE(survey$weighted_sum > 0)) {
    survey$weighted_sum / survey$weight
  } else {
    1
  }
  family_at <- function(x) set_parameter(family, search$value(x, typical))
  equation <- function(x) {
    trial <- family_at(x)
    source <- reweigh(problem$source, family, trial)
    trial <- new_problem(source, family_engine(trial), problem$settings)
    solution <- solve_penalised(trial, start)
    start <<- if (is.null(solution$separation)) solution$coefficients
    search$equation(solution, trial$engine, x, typical)
  }
  value <- equation(search$first)
  x <- find_root(
    equation,
    search$first,
    value,
    min(abs(value), 0.5),
    search$limits,
    1e-7
  )
  found <- family_at(x)
  if (x %in% search$improper) {
    warn(
      "parameter_at_limit", "The estimate of `", names(found$parameter),
      "` is at the limit of its range, ", format(found$parameter[[1L]]),
      ". The data may need another variance: see compare_variance()."
    )
  }
  list(family = found, start = start)
}

# Each `equation` increases through its root, and is roughly the distance from
# it. A search runs on a scale on which that is nearly linear; `value` converts.
parameter_searches <- list(
  quasi_power = list(
    family = function(p, link) quasi_power(p, link),
    value = function(x, typical) x,
    equation = function(solution, engine, x, typical) {
      shape_equation(solution, engine, typical, NULL) %||%
        abort(
          "unidentified",
          "The power cannot be estimated, because all the fitted means are ",
          "equal. Give `p` a value."
        )
    },
    first = 1.5,
    limits = c(0, 6),
    improper = 6
  ),
  # The scale is the quadratic term's share of the variance at the typical mean.
  quasi_negbin = list(
    family = function(k, link) quasi_negbin(k, link),
    value = function(x, typical) typical * (1 - x) / x,
    equation = function(solution, engine, x, typical) {
      shape_equation(solution, engine, typical, x) %||%
        unit_dispersion_equation(solution, engine)
    },
    first = 0.5,
    limits = c(0, 1 - 1e-6),
    improper = 1 - 1e-6
  ),
  quasi_williams = list(
    family = function(rho, link) quasi_williams(rho, link),
    value = function(x, typical) x,
    equation = function(solution, engine, x, typical) {
      trials <- sum_chunks(solution$source, count_trials)
      if (trials[1L] <= trials[2L]) {
        abort(
          "unidentified",
          "`rho` cannot be estimated without several trials in a row. Give ",
          "the response as two columns, or the numbers of trials as ",
          "`weights`."
        )
      }
      unit_dispersion_equation(solution, engine) / (trials[1L] / trials[2L] - 1)
    },
    first = 0,
    limits = c(0, 1 - 1e-6),
    improper = 1 - 1e-6
  )
)

count_trials <- function(chunk) {
  rows <- length(used_rows(chunk))
  c(sum(in_use(chunk, "trials", rep(1, rows))), rows)
}

# The reciprocal of the dispersion is close to linear in an added variance.
unit_dispersion_equation <- function(solution, engine) {
  rows <- solution$source$survey$rows - (solution$separation$count %||% 0)
  df <- check_residual_df(rows - sum(!solution$basis$aliased))
  df / fitted_rows(solution$source, engine, solution, only_totals)$pearson - 1
}

check_residual_df <- function(df) {
  if (df < 0.5) {
    abort(
      "unidentified",
      "The variance's parameter cannot be estimated with no residual degrees ",
      "of freedom."
    )
  }
  df
}

#' Minus the slope of the squared residuals on g = d log V / d parameter
#'
#' @param share Number: the point on the scale of `k`; NULL for the power.
#' @return A number, or NULL if g is constant.
#' @noRd
shape_equation <- function(solution, engine, typical, share) {
  point <- list(
    basis = solution$basis,
    coordinates = solution$coordinates,
    inverse_information = inverse_information(solution),
    typical_mean = typical,
    share = share
  )
  sums <- sum_chunks(solution$source, shape_sums, engine, point)
  df <- check_residual_df(sums[["df"]])
  mean <- sums[["g"]] / df
  spread <- sums[["g2"]] / df - mean^2
  if (spread <= 1e-12 * (1 + mean^2)) {
    return(NULL)
  }
  if (sums[["r2"]] == 0) 0 else (mean - sums[["r2g"]] / sums[["r2"]]) / spread
}

shape_sums <- function(chunk, engine, point) {
  core_shape_sums(chunk, engine, point, runtime())
}
