; Agents keep recall.exe running as their MCP server. Windows cannot replace or delete a running program, but can move it.
!macro MOVE_THE_COMMAND_ASIDE
  Push $0
  GetTempFileName $0
  Delete $0
  Rename "$INSTDIR\recall.exe" $0
  Delete $0
  Pop $0
  ClearErrors
!macroend

!macro NSIS_HOOK_PREINSTALL
  !insertmacro MOVE_THE_COMMAND_ASIDE
!macroend

; The installer of an upgrade may run the uninstaller too, so this leaves the agents connected.
!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro MOVE_THE_COMMAND_ASIDE
!macroend
