#' Leaf blotch on barley
#'
#' The share of leaf area affected by *Rhynchosporium secalis* on ten varieties
#' of barley at nine sites. Wedderburn introduced quasi-likelihood with these
#' data. Four of the proportions are exactly zero.
#'
#' @format A data frame with 90 rows:
#' \describe{
#'   \item{site}{Factor with levels `A` to `I`.}
#'   \item{variety}{Factor with levels `1` to `9` and `X`.}
#'   \item{proportion}{Number between 0 and 1.}
#' }
#' @source J. F. Jenkyn's doctoral thesis at Aberystwyth, by way of the `barley`
#'   data in Turner and Firth's gnm package.
#' @references Wedderburn, R. W. M. (1974). Quasi-likelihood functions,
#'   generalized linear models, and the Gauss-Newton method. *Biometrika* 61,
#'   439-447.
#' @examples
#' qglm(proportion ~ site + variety, quasi_wedderburn(), leaf_blotch)
"leaf_blotch"
