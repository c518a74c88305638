chart_above = 最高达 { $value }
chart_below = 最低至 { $value }
