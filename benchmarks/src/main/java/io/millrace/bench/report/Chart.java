package io.millrace.bench.report;

import io.millrace.bench.Engine;
import java.util.List;
import java.util.Locale;

/** The rates as an SVG image, with a panel of bars for each comparison. */
final class Chart {
    private static final int COLUMNS = 2;
    private static final int MARGIN = 20;
    private static final int HEAD = 70;
    private static final int PANEL_WIDTH = 450;
    private static final int PANEL_HEAD = 40;
    private static final int NAME_WIDTH = 100;
    private static final int BAR_WIDTH = 220;
    private static final int LINE = 20;

    private final StringBuilder body = new StringBuilder();

    private Chart() {}

    static String svg(List<Comparison> comparisons) {
        var chart = new Chart();
        chart.text(MARGIN, 28, "font-size='17' font-weight='bold'", "Records per second, Kafka to Kafka");
        chart.text(
                MARGIN,
                48,
                "fill='#59636e'",
                "Medians, with lines from the slowest run to the fastest. Ratios are to the peer, Kafka Streams at its"
                        + " defaults. Each panel has its own scale.");
        int top = HEAD;
        for (int first = 0; first < comparisons.size(); first += COLUMNS) {
            int bottom = top;
            for (int column = 0; column < COLUMNS && first + column < comparisons.size(); column++) {
                bottom = Math.max(
                        bottom, chart.panel(comparisons.get(first + column), MARGIN + column * PANEL_WIDTH, top));
            }
            top = bottom + LINE;
        }
        return """
                <svg xmlns='http://www.w3.org/2000/svg' width='%1$s' height='%2$s' viewBox='0 0 %1$s %2$s'
                     font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#1f2328'>
                <rect width='%1$s' height='%2$s' fill='white'/>
                %3$s</svg>
                """.formatted(2 * MARGIN + COLUMNS * PANEL_WIDTH, top, chart.body);
    }

    /** Returns where the panel ends. */
    private int panel(Comparison comparison, int left, int top) {
        String[] title = comparison.workload().split(" ", 2);
        text(left, top + 14, "font-size='14' font-weight='bold'", title[0]);
        text(
                left,
                top + 30,
                "font-size='11' fill='#59636e'",
                format("%,d records %s", comparison.records(), title.length > 1 ? title[1] : ""));
        double fastest = comparison.engines().keySet().stream()
                .mapToDouble(engine -> comparison.rate(engine).highest())
                .max()
                .orElseThrow();
        int y = top + PANEL_HEAD;
        for (Engine engine : comparison.engines().keySet()) {
            bar(comparison, engine, left + NAME_WIDTH, y, BAR_WIDTH / fastest);
            y += LINE;
        }
        return y;
    }

    private void bar(Comparison comparison, Engine engine, int left, int top, double scale) {
        Sample rate = comparison.rate(engine);
        String weight = engine == Engine.MILLRACE ? "font-weight='bold'" : "";
        String ratio = comparison.ratio(engine, Engine.PEER);
        double right = left + scale * rate.highest();
        text(left - 8, top + 12, "text-anchor='end' " + weight, engine.toString());
        body.append(format(
                "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>%n",
                left, top, scale * rate.median(), colour(engine)));
        body.append(
                format("<path d='M%.1f %dH%.1f' stroke='#1f2328'/>%n", left + scale * rate.lowest(), top + 8, right));
        text(right + 6, top + 12, weight, format("%,.0f", rate.median()) + (ratio.isEmpty() ? "" : " (" + ratio + ")"));
    }

    private static String colour(Engine engine) {
        return switch (engine) {
            case MILLRACE -> "#1f77d0";
            case LOSSLESS, NO_WATERMARKS -> "#8fbbe8";
            case PEER, TUNED_PEER -> "#8c959f";
            case LOOP -> "#d0d7de";
            case FLINK_HEAP, FLINK_ROCKSDB, PARALLEL_CONSUMER -> "#e8a04c";
        };
    }

    private void text(double x, int y, String attributes, String text) {
        body.append(format("<text x='%.1f' y='%d' %s>%s</text>%n", x, y, attributes, text));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static String format(String format, Object... arguments) {
        return String.format(Locale.ROOT, format, arguments);
    }
}
