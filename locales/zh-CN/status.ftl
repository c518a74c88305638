activity_crashed = 已崩溃
activity_interrupted = 已中断
