package plan

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The Chinese rows of the package's word lists.
const (
	changeVerbsZh = "添 加|新 增|增 加|新 建|创 建|修 改|更 新|修 复|实 现|编 写|重 写|删 除|移 除|替 换|重 构|提 取|抽 取|调 整|补 充|注 册|扩 展|改 造|重 命 名"
	lookVerbsZh   = "参 考|参 照|查 看|阅 读|检 查|确 认|验 证|运 行|执 行|复 用|保 留|保 持|分 析|排 查"
	needlessZh    = "无 需|不 需 要|不 用|不 变|不 改|不 动|不 修 改|不 做|不 涉 及|已 有|已 存 在|已 支 持"
	hedgesZh      = "可 选|如 需|如 有|如 果|若|可 能|必 要 时|按 需|视 情 况"
	manualZh      = "手 动|手 工|人 工|浏 览 器|真 机|部 署|上 线|发 布|联 调|通 知"
	choresZh      = "清|理|无|用|多|余|代|码|测|试|验|证|收|尾|整|格|式|化|检|查|最|终|和|与|及|并|自|回|归|功|能"

	skipsZh = "跳 过|无 需|不 需 要|不 用 改|没 有 改|没 改|未 改|未 修 改|没 有 修 改|保 持 不 变|本 来 就|已 经 存 在|已 存 在|已 经 支 持|暂 不|省 略"
	leftZh  = "未 完 成|尚 未|还 没|剩 余|待 办|暂 未|未 实 现|未 运 行|没 有 做|没 做|没 有 运 行|无 法|需 要 你|未 做|稍 后|下 一 步|留 给"

	asidesZh = "背 景|目 标|目 的|概 述|概 要|摘 要|总 结|问 题|分 析|原 因|根 因|现 状|需 求|风 险|注 意|注 意 事 项|说 明|备 注|约 束|假 设|决 策|" +
		"对 比|备 选|参 考|影 响|范 围|效 果|结 果|回 滚|后 续|流 程|原 理|思 路|边 界 情 况|上 下 文|关 键 文 件|相 关 文 件"
	verifyingZh = "验 证|验 收|测 试 计 划|测 试 方 案|测 试 方 法|测 试 步 骤|测 试 要 点"
	listingZh   = "文 件|文 件 清 单|文 件 列 表|文 件 变 更|文 件 改 动"
	workingZh   = "步 骤|任 务|实 施|改 动|变 更|修 改|修 改 内 容|修 改 方 案|修 改 计 划|改 动 点|修 改 点|变 更 内 容|实 现|实 施 计 划|实 现 计 划|待 办"

	// maxNameZh is the most characters in a section's name.
	maxNameZh = 8
)

// chineseRole returns the role of a title that is a section's name in Chinese.
func chineseRole(title words) role {
	switch {
	case title.count() > maxNameZh || strings.ContainsFunc(string(title), func(r rune) bool { return r < utf8.RuneSelf && r != ' ' }):
		return neutral
	case title.has(needlessZh):
		return aside
	case title.closes(listingZh) && title.has(changeVerbsZh+"|改 动|变 更") && title.only("需|要|待|的|文|件|清|单|列|表|修|改|新|增|建|创|删|除|动|变|更|关|键"):
		return listing
	case title.opens(verifyingZh) && title.count() <= maxNameZh/2, title.opens("如 何") && title.has("验 证|测 试"):
		return verifying
	case title.opens(changeVerbsZh) && !title.closes("步 骤|内 容|方 案|计 划|点|思 路|原 理|目 标") && title.count() > 2:
		return neutral
	case title.closes(asidesZh), title.opens("问 题|后 续|风 险|备 选|当 前"):
		return aside
	case title.closes(workingZh):
		return working
	case title.closes("方 案"):
		return sketching
	}
	return neutral
}

// withDigits writes a step's Chinese number, as in "第二步" or "阶段二", in the form "步骤2". A section's number, as in "二、", is dropped.
func withDigits(text string) string {
	if text == "" || text[0] < utf8.RuneSelf {
		return text
	}
	for _, form := range [...][3]string{{"第", "步", "步骤"}, {"第", "阶段", "阶段"}, {"步骤", "", "步骤"}, {"阶段", "", "阶段"}, {"任务", "", "任务"}, {"", "、", ""}} {
		rest, opened := strings.CutPrefix(text, form[0])
		number, rest := cutChineseNumber(strings.TrimLeft(rest, " "))
		if rest, closed := strings.CutPrefix(strings.TrimLeft(rest, " "), form[1]); opened && closed && number > 0 {
			if form[2] == "" {
				return rest
			}
			return form[2] + strconv.Itoa(number) + " " + rest
		}
	}
	return text
}

// cutChineseNumber reads a number below twenty, in characters or digits. Without one it is zero.
func cutChineseNumber(text string) (number int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if number, err := strconv.Atoi(text[:len(text)-len(rest)]); err == nil && !strings.HasPrefix(rest, ".") {
		return number, rest
	}
	if rest, ok := strings.CutPrefix(text, "十"); ok {
		number, text = 10, rest
	}
	digit, size := utf8.DecodeRuneInString(text)
	if at := slices.Index([]rune("一二三四五六七八九"), digit); at >= 0 {
		return number + at + 1, text[size:]
	}
	return number, text
}

// narrow writes full-width punctuation as ASCII.
func narrow(text string) string {
	return replaced(text, "：", ": ", "，", ", ", "。", ". ", "；", "; ", "（", " (", "）", ") ", "、", ", ")
}
