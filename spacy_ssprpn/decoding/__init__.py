"""Pure functions from scores to valid trees and frames."""
