#' Constructed counts of insects
#'
#' Live insects on twelve plots under each of four insecticides. The counts are
#' constructed, not field data: they are an example whose variance is about
#' three times its mean.
#'
#' @format A data frame with 48 rows:
#' \describe{
#'   \item{insecticide}{Factor with levels `A` to `D`.}
#'   \item{count}{Integer: the insects on the plot.}
#' }
#' @source Constructed for this package, to have chosen group means and
#'   variances.
#' @examples
#' summary(qglm(count ~ insecticide, quasipoisson, insects))
"insects"
