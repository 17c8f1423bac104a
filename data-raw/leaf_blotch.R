# Jenkyn's leaf blotch data, from the copy in the gnm package.
data("barley", package = "gnm")
leaf_blotch <- data.frame(
  site = barley$site,
  variety = barley$variety,
  proportion = barley$y
)
save(leaf_blotch, file = "data/leaf_blotch.rda", compress = "xz")
