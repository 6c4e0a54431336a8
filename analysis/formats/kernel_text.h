// The analysis of traced kernels, for people.
#pragma once

#include "analysis/estimators/kernel_statistics.h"
#include "analysis/formats/document.h"

namespace blocksched {

/// "12.5%".
std::string percent(double share);

/// "2.41 ms".
std::string time_text(double ns);

/// Drawn in characters, if it is not empty. `name` says what it counts.
void add_histogram(Document& document, const std::string& name, const Histogram& histogram);

/// The processes, their timeline, how they shared the GPU, and which kernels overlapped.
void add_session(Document& document, const SessionAnalysis& analysis, const Output& output);

/// What is lost or in doubt, in sentences.
std::vector<std::string> flaws_in(const SessionAnalysis& analysis);

/// With `drawn`, the histograms and the occupancy over time are drawn in characters.
void add_kernel(Document& document, const Session& session, const KernelStatistics& kernel, bool drawn);

/// All of the above, with the longest kernels in detail.
Document session_document(const SessionAnalysis& analysis, const Output& output);

}  // namespace blocksched
