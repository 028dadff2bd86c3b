#include "capture/read/text/lscpu_languages.h"

#include <stdio.h>

#include "capture/names.h"

/* Chinese, French, German, Japanese, Portuguese, Russian and Spanish. A ? stands for a space. */
static const struct {
	const char *english;
	const char *patterns;
} translations[] = {
	{ .english = "Architecture",
	  .patterns = "架构 Architektur アーキテクチャ Arquitetura Архитектура Arquitectura" },
	{ .english = "CPU(s)", .patterns = "Processeur(s)" },
	{ .english = "On-line CPU(s) list",
	  .patterns = "在线?CPU?列表 Liste*en?ligne Liste*Online-CPU(s) オンライン* "
		      "Lista*on-line Lista*en?línea" },
	{ .english = "Vendor ID",
	  .patterns = "厂商?ID Identifiant?constructeur Anbieterkennung ベンダー?ID "
		      "ID?de?fornecedor ID?пр*оизводителя ID?de?fabricante" },
	{ .english = "Model name",
	  .patterns = "型号名称 Nom?de?modèle Modellname モデル名 Nome?do?modelo Имя?модели "
		      "Nombre?del?modelo" },
	{ .english = "CPU family",
	  .patterns = "CPU?系列 Famille?de?processeur Prozessorfamilie CPU?ファミリー "
		      "Família?da?CPU Семейство?ЦПУ Familia?de?CPU" },
	{ .english = "Model", .patterns = "型号 Modèle Modell モデル Modelo Модель" },
	{ .english = "Stepping", .patterns = "步进 Révision ステッピング Степпинг Revisión" },
	{ .english = "Thread(s) per core",
	  .patterns = "每个核的线程数 Thread(s)?par?cœur Thread(s)?pro?Kern コアあたりのスレッド数 "
		      "Thread(s)?per?núcleo Hilo(s)*núcleo" },
	{ .english = "Core(s) per socket",
	  .patterns = "每个座的核数 Cœur(s)?par?socket Kern(e)?pro?Sockel ソケットあたりのコア数 "
		      "Núcleo(s)?por?soquete Ядер?на?сокет Núcleo(s)?por?«socket»" },
	{ .english = "Socket(s)",
	  .patterns = "座 Sockel ソケット数 Soquete(s) Сокетов «Socket(s)»" },
	{ .english = "Flags",
	  .patterns = "标记 Drapeaux Markierungen フラグ Opções Флаги Indicadores" },
};

bool lscpu_translate(char *label, size_t size)
{
	const char *digits = strpbrk(label, DIGITS);

	if (digits && strstr(label, "NUMA") &&
	    (strstr(label, "CPU") || strstr(label, "processeur")) &&
	    !startswith(label, "NUMA node")) {
		snprintf(label, size, "NUMA node%lu CPU(s)", strtoul(digits, NULL, 10));
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(translations); i++)
		if (fits_any(translations[i].patterns, label)) {
			snprintf(label, size, "%s", translations[i].english);
			return true;
		}
	return false;
}
