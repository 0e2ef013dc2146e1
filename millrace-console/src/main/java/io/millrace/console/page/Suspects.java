package io.millrace.console.page;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Blames a node for passing nothing only at the second look. Counts and holds are read one after another, so a record that
 * is on its way can be missing from both.
 */
final class Suspects {
    private Set<String> nodes = Set.of();

    synchronized List<Finding> confirmed(List<Finding> findings) {
        List<Finding> confirmed = findings.stream()
                .filter(finding -> !blames(finding) || nodes.containsAll(finding.nodes()))
                .toList();
        nodes = findings.stream()
                .filter(Suspects::blames)
                .flatMap(finding -> finding.nodes().stream())
                .collect(Collectors.toSet());
        return confirmed.isEmpty() ? List.of(Diagnosis.MEASURING) : confirmed;
    }

    private static boolean blames(Finding finding) {
        return finding.kind() == Finding.Kind.PASSES_NOTHING;
    }
}
