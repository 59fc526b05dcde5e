upstream:
  catalog: {url: https://git.example.com/vendor.git, ref: stable, path: releases/resolver}
