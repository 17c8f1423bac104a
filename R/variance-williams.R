# Williams's variance is the binomial one, under weights that depend on rho.

# Zero for every other family, and while rho is unknown.
williams_rho <- function(family) {
  rho <- if (identical(family$family, "quasi_williams")) family$parameter[[1L]]
  if (isTRUE(rho > 0)) rho else 0
}

#' Change the Williams weights of a source from one family's to another's
#'
#' @param from,to Families.
#' @noRd
reweigh <- function(source, from, to) {
  if (
    !"quasi_williams" %in% c(from$family, to$family) || same_parameter(from, to)
  ) {
    return(source)
  }
  source <- modify_chunks(
    source,
    reweigh_chunk,
    williams_rho(from),
    williams_rho(to)
  )
  source$survey <- add_surveys(map_chunks(source, survey_response))
  source
}

reweigh_chunk <- function(chunk, from, to) {
  if (!is.null(chunk$weights)) {
    chunk$trials <- chunk$trials %||%
      if (from == 0) chunk$weights else rep(1, chunk$n)
    others <- chunk$trials - 1
    chunk$weights <- chunk$weights * (1 + others * from) / (1 + others * to)
  }
  chunk
}

survey_response <- function(chunk) core_survey_response(chunk$y, chunk$weights)
