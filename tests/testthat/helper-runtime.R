# The vector widths that this processor can run.
vector_widths <- function() {
  widest <- core_vector_width(list(threads = 1, vector_width = 8))
  Filter(function(width) width <= widest, c(2, 4, 8))
}
