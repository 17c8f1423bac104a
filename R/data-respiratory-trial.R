#' A trial of a treatment for respiratory illness
#'
#' In two centres, 111 patients were randomised to an active treatment or a
#' placebo, and examined at four visits. In centre 2 every woman on the active
#' treatment was well at every visit, so a model with that interaction is
#' separated.
#'
#' @format A data frame of 444 rows, one for each visit:
#' \describe{
#'   \item{centre}{Integer: 1 or 2.}
#'   \item{id}{Integer: the patient, numbered across both centres.}
#'   \item{treat}{Factor: `P` for placebo and `A` for active.}
#'   \item{sex}{Factor: `F` or `M`.}
#'   \item{age}{Integer: years at the start.}
#'   \item{baseline}{Integer: respiratory status at the start, 1 if good and 0
#'     if poor.}
#'   \item{visit}{Integer: 1 to 4.}
#'   \item{outcome}{Integer: status at the visit, coded as `baseline` is.}
#' }
#' @source Koch, G. G., Carr, G. J., Amara, I. A., Stokes, M. E. and Uryniak, T.
#'   J. (1990). Categorical data analysis. In D. A. Berry (ed.), *Statistical
#'   Methodology in the Pharmaceutical Sciences*. Marcel Dekker. Taken from
#'   `respiratory` in the geepack package.
#' @examples
#' xtabs(~ outcome + treat + sex, respiratory_trial, subset = centre == 2)
"respiratory_trial"
