chart_above = up to { $value }
chart_below = down to { $value }
