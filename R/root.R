#' The root of an increasing function that is costly and nearly linear
#'
#' Secant steps, which bisect if they would leave the bracket. Unlike
#' `uniroot()`, it needs no bracket to begin with, and usually two to six calls.
#'
#' @param f Function of one number. It may be infinite where it is undefined.
#' @param x,value Numbers: a point, and `f` there.
#' @param step Number: the size of the first step.
#' @param limits Two numbers. One is returned if the root lies beyond it.
#' @param tolerance Number: a step this small is the last.
#' @noRd
find_root <- function(f, x, value, step, limits, tolerance) {
  bracket <- c(-Inf, Inf)
  move <- -sign(value) * abs(step)
  for (round in 1:200) {
    if (value == 0) {
      break
    }
    bracket[1L + (value > 0)] <- x
    target <- x + move
    inside <- target > bracket[1L] && target < bracket[2L]
    # Regular bisection ensures progress where the secant creeps.
    if (
      all(is.finite(bracket)) && (!inside || (round > 8L && round %% 2L == 0L))
    ) {
      target <- mean(bracket)
    }
    target <- min(max(target, limits[1L]), limits[2L])
    taken <- target - x
    if (taken == 0 || (round > 1L && abs(taken) <= tolerance)) {
      return(target)
    }
    found <- f(target)
    move <- next_move(found, (found - value) / taken, abs(taken))
    x <- target
    value <- found
  }
  x
}

next_move <- function(value, slope, last) {
  size <- if (is.finite(slope) && slope > 0) abs(value / slope) else Inf
  -sign(value) * min(size, 8 * last)
}
