#' Germination of Orobanche seeds
#'
#' Seeds of two varieties of the parasitic plant *Orobanche aegyptiaca* were put
#' on plates with a root extract of bean or of cucumber. Plates that were
#' treated alike differ by more than binomial chance.
#'
#' @format A data frame with 21 rows:
#' \describe{
#'   \item{plate}{Integer from 1 to 21.}
#'   \item{seed}{Factor with levels `O75` and `O73`.}
#'   \item{extract}{Factor with levels `bean` and `cucumber`.}
#'   \item{germinated}{Integer: the seeds that germinated.}
#'   \item{n}{Integer: the seeds on the plate.}
#' }
#' @source Crowder, M. J. (1978). Beta-binomial anova for proportions. *Applied
#'   Statistics* 27, 34-37.
#' @examples
#' qglm(cbind(germinated, n - germinated) ~ seed * extract,
#'   family = quasi_williams(), data = germination
#' )
"germination"
