# What the plots share.

# One panel leaves the user's layout alone.
in_panels <- function(items, draw) {
  if (length(items) > 1L) {
    rows <- ceiling(length(items) / 3)
    old <- graphics::par(c("mfrow", "cex", "mar"))
    on.exit(graphics::par(old))
    graphics::par(
      mfrow = c(rows, ceiling(length(items) / rows)),
      mar = c(4, 4, 3, 1)
    )
  }
  lapply(items, draw)
}

plot_with <- function(x, y, defaults, given) {
  do.call(plot, c(list(quote(x), quote(y)), utils::modifyList(defaults, given)))
}

open_panel <- function(defaults, given) {
  arguments <- utils::modifyList(c(defaults, type = "n", las = 1), given)
  do.call(graphics::plot.default, arguments, quote = TRUE)
}
