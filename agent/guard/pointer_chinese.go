package guard

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"stopgate/agent/evidence"
)

// Chinese sets no spaces, so its pointers are told by the characters on either side of a place.
const (
	// writtenPlaces can only be places in a text, and otherPlaces may as well be in the user's product.
	writtenPlaces = "上述 前述 上文 前文 如上 同上"
	otherPlaces   = "上面 上方 以上 前面 刚才 之前 如前"
	// replyPlaces name the agent's own reply.
	replyPlaces = "我的回复 上一条回复 上条回复 上一条消息 上条消息 我的回答"

	tellingZh = "所述 所说 所列 所示 提到 提及 列出 列举 描述 说过 说的 讲的 讲过 总结 复述 给出 介绍 讨论 分析"
	proseZh   = "复述 总结 摘要 计划 方案 分析 说明 描述 理解 假设 清单 列表中 内容 步骤 选项 建议 回复 哪"
	// promisesZh and contrastsZh excuse a pointer, as "will" and "unlike" do.
	promisesZh  = "我会 我将 稍后 随后 接下来"
	contrastsZh = "不同 相比 不像 区别 相反"
)

// chinesePointers is [pointers] for one sentence in Chinese.
func chinesePointers(sentence string, option bool) (phrases []string) {
	if !strings.ContainsFunc(sentence, isHan) {
		return nil
	}
	for clause := range strings.FieldsFuncSeq(unquoted(sentence), func(r rune) bool { return strings.ContainsRune("，,；;：:。！？（）", r) }) {
		if option && (holdsOne(clause, contrastsZh) || strings.HasPrefix(clause, "比") || strings.Contains(clause, "以上都") || strings.Contains(clause, "以上皆")) {
			continue
		}
		for at := range clause {
			if pointsInChinese(clause[:at], clause[at:]) {
				phrases = append(phrases, strings.TrimSpace(clause))
				break
			}
		}
	}
	return phrases
}

// pointsInChinese reports whether a pointer starts between two parts of a clause.
func pointsInChinese(before, text string) bool {
	if _, ok := cutOne(text, replyPlaces); ok {
		return !holdsOne(before, promisesZh)
	}
	after, written := cutOne(text, writtenPlaces)
	after, other := cutOne(after, otherPlaces)
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " "))
	after = strings.TrimPrefix(strings.TrimPrefix(after, "我"), "的")
	next, _ := utf8.DecodeRuneInString(after)
	_, tells := cutOne(after, tellingZh)
	_, names := cutOne(after, proseZh)
	switch {
	case next == '表':
		return false
	case written:
		// "加上文件名" is "add the file's name", and "比如上传" is "such as uploading".
		return !strings.ContainsRune("件档字本章案", next) && (strings.HasPrefix(text, "上") || strings.HasPrefix(text, "前") || tells || after == "")
	case !other:
		return false
	case before == "" || strings.ContainsRune("见如按照据于对和与在是意认用的我像从", last):
		return tells || names && !strings.HasPrefix(text, "之前") && last != '的' || after == "" && last == '见'
	}
	return false // "3 个以上" is a number, and "图表上方" a place on a page
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

// unquoted leaves out the words that are being talked about.
func unquoted(text string) string {
	quoted := false
	return strings.Map(func(r rune) rune {
		if r == '“' || r == '「' || r == '”' || r == '」' {
			quoted = r == '“' || r == '「'
			return '，'
		} else if quoted {
			return -1
		}
		return r
	}, text)
}

// cutOne takes the first of the space-separated phrases that a text starts with off its front.
func cutOne(text, phrases string) (rest string, found bool) {
	for phrase := range strings.SplitSeq(phrases, " ") {
		if rest, ok := strings.CutPrefix(text, phrase); ok {
			return rest, true
		}
	}
	return text, false
}

func holdsOne(text, phrases string) bool {
	return evidence.ContainsAny(text, strings.Fields(phrases)...)
}
