# 对话：用于分词页、`tokenize --chat` 和数据集统计。

chat_opening = 模板开头
chat_message = { $number } · { $role }
chat_closing = 模板结尾
chat_turn = 轮次
chat_tokens = Token 数
chat_trained = 参与训练
chat_bos_doubled = 开头出现了两个 BOS。模板已自带 BOS，对其文本分词时不要再添加特殊 Token。
